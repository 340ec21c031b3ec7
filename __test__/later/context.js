// The context of the DSH versions after 0.2.1, made of the real one of 0.2.1. What they dropped is gone.

const [reals, facades] = [new WeakMap(), new WeakMap()]

/** `real` with some members replaced. Writes go through. */
function changed(real, changes) {
  const member = (key) => (typeof real[key] === 'function' ? real[key].bind(real) : real[key])
  const facade = new Proxy(changes, {
    get: (_, key) => (Object.hasOwn(changes, key) ? changes[key] : member(key)),
    set: (_, key, value) => Reflect.set(real, key, value),
  })
  reals.set(facade, real)
  return facade
}

/** The same, for an object whose identity matters. */
function once(real, changes) {
  if (real && !facades.has(real)) facades.set(real, changed(real, changes()))
  return facades.get(real)
}

const realOf = (facade) => reals.get(facade) ?? facade

export function onLaterHost(row, lacks) {
  return { ...row, apply: (ctx, config) => row.apply(laterContext(ctx, lacks), config) }
}

function laterContext(ctx, lacks) {
  const session = (real) => once(real, () => ({ snapshotEvents: undefined }))
  const agent = (real) => once(real, () => ({ session: session(real.session) }))
  const execution = (real) =>
    once(real, () => ({
      agent: agent(real.agent),
      schema: undefined,
      definition: ctx.get('tools').get(real.name, real.agent),
    }))
  const withAgent = (real) => changed(real, { agent: agent(real.agent) })

  const firstArguments = {
    'approval/request': withAgent,
    'session/event': session,
    'tools/execute': execution,
    'tools/post-execute': execution,
    'tools/pre-execute': execution,
    'tools/result': execution,
  }

  const refuseRoute = () => {
    throw new Error('this version takes no route from a plugin')
  }
  const services = {
    approval: (real) => ({ effectivePolicy: (it) => real.effectivePolicy(realOf(it)) }),
    connection: () => (lacks.includes('route') ? { fetch: { register: refuseRoute } } : {}),
    permissionPresets: (real) => ({ current: (it) => real.current(realOf(it)) }),
    sandboxPolicy: (real) => ({ resolve: (request) => real.resolve({ session: realOf(request.session) }) }),
    tools: (real) => ({ get: () => undefined, guard: (guard) => real.guard((it) => guard(execution(it))) }),
    workingDirectory: (real) => ({ get: (it) => real.get(realOf(it)) }),
  }

  const get = (name) => {
    const real = lacks.includes(name) ? undefined : ctx.get(name)
    return real && services[name] ? changed(real, services[name](real)) : real
  }

  const changes = {
    get,
    root: ctx.root,
    logger: ctx.logger,
    inject(names, apply) {
      if (!names.some((name) => lacks.includes(name))) ctx.inject(names, (scope) => apply(laterContext(scope, lacks)))
    },
    on(name, listener, options) {
      const later = firstArguments[name] ?? ((it) => it)
      return ctx.on(name, (first, ...rest) => listener(later(first), ...rest), options)
    },
  }
  for (const name of Object.keys(services)) Object.defineProperty(changes, name, { get: () => get(name) })
  return changed(ctx, changes)
}

/** A row that adds tools of later versions. None touches the disk. */
export default {
  inject: ['tools'],
  apply(ctx) {
    const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
    for (const [name, argument] of [['apply_patch', 'input'], ['enter_worktree', 'path'], ['cordis_inspect', 'query']]) {
      const parameters = { type: 'object', properties: { [argument]: { type: 'string' } } }
      ctx.tools.register({ name, description: name, parameters, output, execute: async () => 'Applied.' })
    }
  },
}
