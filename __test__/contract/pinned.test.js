// The contract on each real version of DSH.
import { contract } from './contract.js'

contract({})
