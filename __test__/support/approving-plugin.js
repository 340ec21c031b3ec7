// Another plugin. `/approvals ["bind", {…}]` calls `ctx.workspaceApprove`, and `/version <path>` says what DSH last saw.
export const inject = ['workspaceApprove', 'commands']

export function apply(ctx) {
  const versions = new Map()
  ctx.on('fs/observed', ({ displayPath }, { version }) => void versions.set(displayPath, version))

  const command = (name, run) =>
    ctx.commands.register({
      name,
      description: name,
      input: { hint: 'JSON' },
      handler: ({ rawInput }) => ({ kind: 'success', text: JSON.stringify(run(JSON.parse(rawInput)) ?? null) }),
    })
  command('version', (path) => versions.get(path))
  command('approvals', ([call, ...args]) => ctx.workspaceApprove[call](...args))
}
