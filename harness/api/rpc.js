// The envelope that every version of DSH Web's API uses.
import { randomUUID } from 'node:crypto'

/**
 * @param {string} url
 * @param {object} body
 * @param {Record<string, string>} [headers]
 * @returns {Promise<any>}
 */
export async function post(url, body, headers) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
  })
  if (!response.ok) throw new Error(`${url} failed with ${response.status}: ${await response.text()}`)
  return response.json()
}

/**
 * @param {{ url: string, headers: Record<string, string> }} api
 * @param {string} method
 * @param {object} payload
 * @returns {Promise<any>}
 */
export async function rpc({ url, headers }, method, payload) {
  const request = { type: 'client-request', rpcId: randomUUID(), method, payload }
  const { result } = await post(`${url}/api/${method}`, request, headers)
  if (!result.ok) throw new Error(`${method} failed: ${JSON.stringify(result.error)}`)
  return result.value
}
