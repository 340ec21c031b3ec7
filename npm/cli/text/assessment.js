import { excerpt, opening } from './excerpt.js'
import { visible } from './visible.js'

/** @import { Assessment, Effect, Reason, RuleOutcome } from '../../native/index.js' */

const COMMAND_COLUMNS = 90
const MESSAGE_COLUMNS = 300

const RULINGS = { deny: 'denied by a rule', ask: 'asked about by a rule', allow: 'allowed by a rule' }

/**
 * An assessment for a person to read: the risk, then each rule and reason, then the effects.
 *
 * @param {string} command
 * @param {Assessment} assessment
 * @param {RuleOutcome} rules
 * @param {{ rulesFaults: string[], configFaults: string[] }} faults those of the rules files, and of `protect`
 */
export function describe(command, { risk, reasons, effects }, rules, { rulesFaults, configFaults }) {
  const [firstLine = '', ...otherLines] = command.trim().split('\n')
  const more = otherLines.length > 0 ? ` (${otherLines.length + 1} lines)` : ''
  const verdict = rules.effect ? `${RULINGS[rules.effect]} (${risk})` : risk
  return [
    `${verdict}: ${opening(firstLine, COMMAND_COLUMNS)}${more}`,
    ...indent(configFaults.map((fault) => `the config has a fault: ${visible(fault)}`)),
    ...indent(rulesFaults.map((fault) => `a rules file is broken, so nothing is allowed automatically: ${visible(fault)}`)),
    ...indent(describeRules(command, rules)),
    ...indent(reasons.flatMap((reason) => describeReason(command, reason))),
    ...indent(describeEffects(effects)),
  ].join('\n')
}

/**
 * @param {string} command
 * @param {RuleOutcome} rules
 */
function describeRules(command, { effect, matches }) {
  return [
    ...matches.flatMap((match) => describeReason(command, { ...match, risk: match.effect, rule: match.id })),
    ...(matches.length > 0 && !effect ? ['the rules do not allow this command as a whole'] : []),
  ]
}

/**
 * @param {string} command
 * @param {Omit<Reason, 'risk'> & { risk: string }} reason
 */
function describeReason(command, { risk, rule, message, instead, span }) {
  return [
    `${opening(message, MESSAGE_COLUMNS)} [${risk}: ${visible(rule)}]`,
    ...indent(span ? excerpt(command, span) : []),
    ...indent(instead ? [`instead: ${visible(instead)}`] : []),
  ]
}

/** @param {Effect[]} effects */
function describeEffects(effects) {
  const rows = effects.map(
    ({ kind, target, zone }) => `${kind.padEnd(12)}${opening(target, MESSAGE_COLUMNS)}${zone ? ` (${zone})` : ''}`,
  )
  // Effects that differ only in their span would print the same line, so each line is shown once.
  return rows.length > 0 ? ['effects:', ...indent([...new Set(rows)])] : []
}

/** @param {string[]} lines */
const indent = (lines) => lines.map((line) => `  ${line}`)
