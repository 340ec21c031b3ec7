// DSH has no hook between an approval and the start of a command, so its services' methods are wrapped.

/** @import { Dispose } from './types.js' */

/** A context hands out a proxy of each service. This key leads to the one object behind them all. */
const ORIGINAL = Symbol.for('cordis.original')

/**
 * Returns undefined if the service has no such method.
 * @template {object} Service
 * @template {keyof Service} Name
 * @param {Service} service
 * @param {Name} name
 * @param {(inner: NonNullable<Service[Name]>) => Service[Name]} wrapper gets the method that was there
 * @returns {Dispose | undefined}
 */
export function wrapMethod(service, name, wrapper) {
  const target = Reflect.get(service, ORIGINAL) ?? service
  const [inner, own] = [Reflect.get(target, name), Reflect.getOwnPropertyDescriptor(target, name)]
  if (typeof inner !== 'function') return undefined
  let isOn = true
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  const outer = function (...args) {
    return Reflect.apply(isOn ? /** @type {Function} */ (wrapper(inner.bind(this))) : inner, this, args)
  }
  if (!Reflect.defineProperty(target, name, { value: outer, configurable: true, writable: true })) return undefined
  return () => {
    // If another plugin has wrapped it since, ours stays in its chain and does nothing.
    isOn = false
    if (Reflect.get(target, name) !== outer) return
    if (own) Reflect.defineProperty(target, name, own)
    else Reflect.deleteProperty(target, name)
  }
}
