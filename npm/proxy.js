// Node's own `fetch` does not read HTTPS_PROXY, ALL_PROXY or NO_PROXY.

const VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'all_proxy', 'ALL_PROXY']

/** Its message never has the proxy's address, which may hold a password. */
export class ProxyError extends Error {}

/**
 * The proxy only opens a tunnel, so it sees no header. A SOCKS proxy is not used, as DSH does not use one.
 * @param {string} url
 * @param {RequestInit} init
 * @returns {Promise<Response>}
 */
export async function fetchThroughProxy(url, init) {
  const [name, proxy] = VARIABLES.map((name) => [name, process.env[name]?.trim()]).find(([, value]) => value) ?? []
  if (!proxy || /^socks\w*:\/\//i.test(proxy) || (await isExempt(url))) return fetch(url, init)

  const undici = await import('undici')
  try {
    // As for curl, an address with no scheme is an HTTP proxy.
    const dispatcher = new undici.ProxyAgent(proxy.includes('://') ? proxy : `http://${proxy}`)
    /** @type {unknown} undici and Node declare the same class apart */
    const response = await undici.fetch(url, { .../** @type {object} */ (init), dispatcher })
    return /** @type {Response} */ (response)
  } catch (cause) {
    throw new ProxyError(`could not be reached through the proxy in ${name}`, { cause })
  }
}

/**
 * Whether NO_PROXY names the host.
 * @param {string} url
 */
async function isExempt(url) {
  return (await import('proxy-from-env')).getProxyForUrl(url) === ''
}
