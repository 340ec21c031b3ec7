// Node's own `fetch` does not read HTTPS_PROXY, ALL_PROXY or NO_PROXY.

/** Its message never has the proxy's address, which may hold a password. */
export class ProxyError extends Error {}

/**
 * The proxy only opens a tunnel, so it sees no header. A SOCKS proxy is left out, as DSH leaves it out.
 * @param {string} url
 * @param {RequestInit} init
 * @returns {Promise<Response>}
 */
export async function fetchThroughProxy(url, init) {
  const { getProxyForUrl } = await import('proxy-from-env')
  // As for curl, an address with no scheme is an HTTP proxy. The library would give it the scheme of `url`.
  const found = getProxyForUrl(url)
  const proxy = Object.values(process.env).includes(found) ? found : found.replace(/^https:/, 'http:')
  if (proxy === '' || /^socks/i.test(proxy)) return fetch(url, init)

  const undici = await import('undici')
  try {
    const options = { .../** @type {object} */ (init), dispatcher: new undici.ProxyAgent(proxy) }
    return /** @type {Response} */ (await undici.fetch(url, options))
  } catch (cause) {
    throw new ProxyError('GitHub could not be reached through the proxy in HTTPS_PROXY or ALL_PROXY', { cause })
  }
}
