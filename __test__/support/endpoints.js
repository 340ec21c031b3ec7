// Calls the card's endpoints as the page does.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { CARD_ENDPOINT, GRANT_ENDPOINT } from '../../npm/protocol.js'

/** @returns the RPC's result, or undefined if nothing serves the endpoint */
export async function callEndpoint(web, endpoint, payload) {
  const response = await fetch(web.url + web.api.pathOf(endpoint), {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...web.api.headers },
    body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method: endpoint.name, payload }),
  })
  return response.ok ? (await response.json()).result : undefined
}

export const detailsOf = async (web, card) => (await callEndpoint(web, CARD_ENDPOINT, card)).value

/** Asks for a grant on a card, whether or not it offers one. */
export async function askForGrant(web, card) {
  const { id } = await detailsOf(web, card)
  return (await callEndpoint(web, GRANT_ENDPOINT, { sessionId: card.sessionId, id })).value
}

/** Switches the `turn-approval` row of a running DSH, and waits until that has happened. */
export async function switchTurnApproval({ dsh, web }, isOn, otherRows = []) {
  dsh.patch('web', [{ id: 'turn-approval', disabled: !isOn }, ...otherRows])
  while (((await callEndpoint(web, GRANT_ENDPOINT, {})) !== undefined) !== isOn) await sleep(100)
  // DSH's watcher would drop another switch within 50 ms of this one.
  await sleep(100)
}
