import Sequencer from '@jest/test-sequencer'

/** It compiles the addon, which takes minutes. Started late, it would run on alone after all the others. */
const isLongest = ({ path }) => /package[/\\]install\.test\.js$/.test(path)

export default class extends Sequencer {
  async sort(tests) {
    return (await super.sort(tests)).toSorted((one, other) => isLongest(other) - isLongest(one))
  }
}
