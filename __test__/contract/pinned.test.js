// The contract on the real DSH 0.1.0-rc.8.
import { contract } from './contract.js'

contract({})
