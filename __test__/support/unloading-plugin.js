// Another plugin. After `/unload-after-approval` it unloads the `warrant` row at the worst moment: when a call has been
// approved, and has not started yet.
export const inject = ['commands', 'loader']

export function apply(ctx) {
  const unload = async (_, next) => {
    const outcome = await next()
    await [...ctx.loader.entries()].find(({ options }) => options.id === 'warrant').fiber.dispose()
    return outcome
  }
  const handler = () => {
    ctx.on('approval/request', unload, { prepend: true })
    return { kind: 'success', text: 'Ready.' }
  }
  ctx.commands.register({ name: 'unload-after-approval', description: 'Unload dsh-warrant', handler })
}
