import { excerpt, opening } from './excerpt.js'

/** @import { Assessment, Effect, Reason } from '../../native/index.js' */

const COMMAND_COLUMNS = 90
const MESSAGE_COLUMNS = 300

/**
 * An assessment for a person to read: the risk, then each reason, then the effects.
 *
 * @param {string} command
 * @param {Assessment} assessment
 */
export function describe(command, { risk, reasons, effects }) {
  const [firstLine = '', ...otherLines] = command.trim().split('\n')
  const more = otherLines.length > 0 ? ` (${otherLines.length + 1} lines)` : ''
  return [
    `${risk}: ${opening(firstLine, COMMAND_COLUMNS)}${more}`,
    ...indent(reasons.flatMap((reason) => describeReason(command, reason))),
    ...indent(describeEffects(effects)),
  ].join('\n')
}

/**
 * @param {string} command
 * @param {Reason} reason
 */
function describeReason(command, { risk, rule, message, instead, span }) {
  return [
    `${opening(message, MESSAGE_COLUMNS)} [${risk}: ${rule}]`,
    ...indent(span ? excerpt(command, span) : []),
    ...indent(instead ? [`instead: ${instead}`] : []),
  ]
}

/** @param {Effect[]} effects */
function describeEffects(effects) {
  const rows = effects.map(
    ({ kind, target, zone }) => `${kind.padEnd(12)}${opening(target, MESSAGE_COLUMNS)}${zone ? ` (${zone})` : ''}`,
  )
  // Effects that differ only in their span read the same.
  return rows.length > 0 ? ['effects:', ...indent([...new Set(rows)])] : []
}

/** @param {string[]} lines */
const indent = (lines) => lines.map((line) => `  ${line}`)
