// `npm run screenshots`: takes the pictures in docs/images from the real page.
import { runOnPinnedNode, setUp } from './lib/setup.js'

setUp()
runOnPinnedNode(['demo/screenshots.js'])
