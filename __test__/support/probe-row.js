// A row whose one tool tells the model what the DSH process serves.
import { isServed } from '../../npm/host/endpoints.js'
import { CARD_ENDPOINT, GRANT_ENDPOINT } from '../../npm/protocol.js'

export default {
  inject: ['tools'],
  apply(ctx) {
    const served = () => ({
      endpoints: [CARD_ENDPOINT, GRANT_ENDPOINT].filter((endpoint) => isServed(ctx, endpoint)).map(({ name }) => name),
      listens: process.getActiveResourcesInfo().includes('TCPServerWrap'),
    })
    ctx.tools.register({
      name: 'probe',
      description: 'Say what is served',
      parameters: { type: 'object' },
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
      execute: async () => JSON.stringify(served()),
    })
  },
}
