// The context of DSH 0.2, made of the real one of 0.1.0-rc.8. What later versions dropped is gone, or throws.
import { Readable } from 'node:stream'

/** The cookie that stands for the login. */
export const LOGIN = { name: 'later-login', value: 'signed' }

/** Where each session has moved to. */
const directories = new WeakMap()
const [reals, facades] = [new WeakMap(), new WeakMap()]

const gone = (what) => () => {
  throw new Error(`${what} does not work on this version`)
}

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
  const session = (real) =>
    once(real, () => ({
      events: undefined,
      snapshotEvents: lacks.includes('snapshotEvents') ? undefined : () => [...real.events],
    }))
  const agent = (real) => once(real, () => ({ session: session(real.session) }))
  const execution = (real) =>
    once(real, () => ({ agent: agent(real.agent), definition: ctx.get('tools').get(real.name, real.agent) }))
  const withAgent = (real) => changed(real, { agent: agent(real.agent) })

  const firstArguments = {
    'agent/disposed': withAgent,
    'approval/request': withAgent,
    'session/disposed': session,
    'session/event': session,
    'tools/post-execute': execution,
    'tools/pre-execute': execution,
    'tools/result': execution,
  }

  const services = {
    approval: (real) => ({ effectivePolicy: undefined, overrideOf: (it) => real.overrideOf(realOf(it)) }),
    commands: (real) => ({ register: (it) => real.register({ ...it, handler: (call) => it.handler(withAgent(call)) }) }),
    connection: () => ({
      rpc: { handle: gone('rpc.handle') },
      fetch: { register: lacks.includes('route') ? gone('fetch.register') : (route) => serveBehindLogin(ctx, route) },
    }),
    permissionPresets: (real) => ({
      current: (it) => real.current(reals.get(it).events),
      registerAuto: gone('registerAuto'),
    }),
    sandboxPolicy: (real) => ({ resolve: (request) => real.resolve({ session: realOf(request.session) }) }),
    sessions: (real) => ({ get: (id) => session(real.get(id)) }),
    settings: () => ({ register: undefined }),
    tools: (real) => ({ get: () => undefined, guard: (guard) => real.guard((it) => guard(execution(it))) }),
    webServer: () => ({ register: gone('an open route') }),
  }

  const get = (name) => {
    if (name === 'workingDirectory') return { get: (it) => directories.get(realOf(it)) ?? it.header.cwd }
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

/** `connection.fetch.register`: an exact route below `/api`, for callers who have logged in. */
function serveBehindLogin(ctx, { path, methods, requestBody, fetch }) {
  if (!/^\/api(\/[\w$.-]+)+$/.test(path) || !requestBody) throw new Error(`invalid exact Fetch route ${path}`)
  const handler = async (request, response) => {
    const { method, headers } = request
    if (!headers.cookie?.includes(`${LOGIN.name}=${LOGIN.value}`)) return response.writeHead(401).end()
    if (!methods.includes(method)) return response.writeHead(404).end()
    const body = Readable.toWeb(request)
    const reply = await fetch(new Request(`http://dsh.internal${path}`, { method, body, duplex: 'half' }))
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text())
  }
  ctx.effect(() => ctx.get('webServer').register({ kind: 'exact', path, handler }))
}

/** A row that adds two tools of later versions. Neither touches the disk. */
export default {
  inject: ['tools'],
  apply(ctx) {
    const output = { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] }
    const register = (name, argument, execute) => {
      const parameters = { type: 'object', properties: { [argument]: { type: 'string' } } }
      ctx.tools.register({ name, description: name, parameters, output, execute })
    }
    register('apply_patch', 'input', async () => 'Applied.')
    register('working_directory', 'cd', async ({ cd }, { agent }) => (directories.set(agent.session, cd), cd))
  },
}
