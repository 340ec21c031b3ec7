// A workspace's changes, and what undoing some would do, as lines. The caller makes them safe to print.
import { localTime } from '../time.js'
import { opening } from './excerpt.js'
import { counted } from './numbers.js'

/** @import { ChangeHistory, ChangeSummary, FileDiff, Hindrance, UndoPlan } from '../../native/index.js' */

const COMMAND_COLUMNS = 90
const MAX_NAMED = 5
const MAX_PLANNED = 200

/** @type {Record<Hindrance, string>} */
const WHY_LEFT = {
  'changed-since': 'someone else has changed it since; --force puts it back all the same',
  shared: 'another session may be what changed it; --force puts it back all the same',
  'no-copy': 'there is no copy of what it was',
  'not-saved': 'there is no copy of what it is now; --force replaces a file all the same',
  'not-empty': 'it holds something that stays',
  blocked: 'a file or a link stands where one of its folders was',
}

/** @param {ChangeHistory} history */
export function describeHistory({ workspace, changes, notCovered }) {
  return [
    changes.length > 0 ? `Changes in ${workspace}, oldest first:` : `No call has changed anything in ${workspace}.`,
    ...changes.toReversed().flatMap(describeChange),
    ...(notCovered.length > 0 ? ['', `Not covered, as too large or for lack of room: ${named(notCovered)}`] : []),
    ...(changes.length > 0 ? ['', 'Take one back with `dsh-warrant undo <n>`, or several with --turn or --since.'] : []),
  ]
}

/** @param {ChangeSummary} change */
function describeChange({ number, time, origin, command, files, lost, lostForGood }) {
  const what = origin === 'between-calls' ? '(between calls: you, or a job in the background)' : opening(command, COMMAND_COLUMNS)
  const details = [
    `changed ${named(files)}`,
    ...(lost.length > 0 ? [`UNSAVED WORK WENT: ${named(lost)}`] : []),
    ...(lostForGood.length > 0 ? [`with no copy: ${named(lostForGood)}`] : []),
  ]
  return [`${String(number).padStart(6)}  ${localTime(time)}  ${what}`, ...details.map((detail) => `        ${detail}`)]
}

/** @param {UndoPlan} plan */
export function describePlan({ workspace, changes, files, refs, left, betweenCalls }) {
  const steps = [...files.map(({ action, path }) => `${action.padEnd(9)}${path}`), ...refs.map((ref) => `restore  ${ref}`)]
  const more = steps.length > MAX_PLANNED ? [`and ${steps.length - MAX_PLANNED} more, which --json lists`] : []
  const title = `Taking back ${counted(changes.length, 'change')} in ${workspace}:`
  return [
    steps.length > 0 ? title : 'There is nothing to put back.',
    ...[...steps.slice(0, MAX_PLANNED), ...more].map((step) => `  ${step}`),
    ...(left.length > 0 ? ['Left as it is:', ...left.map(({ path, why }) => `  ${path}: ${WHY_LEFT[why]}`)] : []),
    ...betweenCalls.map((number) => `Not included: ${number}, which no call made. \`dsh-warrant undo ${number}\` takes it back.`),
  ]
}

/**
 * @param {UndoPlan} plan
 * @param {FileDiff[]} diffs
 */
export function diffOfPlan({ files }, diffs) {
  return files.flatMap(({ path, action }, index) => {
    const found = diffs[index]
    if (!found || path.endsWith('/')) return []
    const header = ['', `--- ${action === 'restore' ? '/dev/null' : `a/${path}`}`, `+++ ${action === 'remove' ? '/dev/null' : `b/${path}`}`]
    return [...header, ...('diff' in found ? found.diff.split('\n').slice(0, -1) : [`(${found.noDiff}, so no diff)`])]
  })
}

/** @param {string[]} names */
function named(names) {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : ''
  return `${names.slice(0, MAX_NAMED).join(', ')}${more}`
}
