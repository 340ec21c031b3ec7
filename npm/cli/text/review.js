// A task's review, as lines. The caller makes them safe to print.
import { describeEvidence, describeTask, factsOf, timeOf } from './task.js'

/** @import { CommitChange, Denial, FileChange, NoDiff, TaskReview } from '../../native/index.js' */

const NO_DIFF = {
  'no-git': undefined,
  binary: 'binary',
  'too-large': 'over 1 MiB, so no diff',
  credential: 'holds credentials, so no diff',
  unavailable: 'no diff: it cannot be read, or has changed since',
}

/** Lines that help at the reviewer's terminal, and are left out of the Markdown for a pull request. */
const LOCAL_FACTS = ['Task', 'Workspace', 'Next']

/** @param {TaskReview} review */
export function reviewAsText(review) {
  const lists = listsOf(review).flatMap(([title, items]) => ['', title, ...items.map((item) => `  ${item}`)])
  const diff = diffOf(review)
  return [...describeTask(review.task), ...lists, ...(diff.length > 0 ? ['', ...diff] : [])]
}

/**
 * Text that an agent may have chosen is put in code spans, so that it cannot become a link, a mention or markup.
 * @param {TaskReview} review
 */
export function reviewAsMarkdown(review) {
  const facts = factsOf(review.task).filter(([name]) => !LOCAL_FACTS.includes(name))
  const diff = diffOf(review)
  const fence = ticksAround(diff.join('\n')).padEnd(3, '`')
  return [
    `## Task ${code(review.task.authority.taskId)}`,
    '',
    ...facts.map(([name, value]) => `- ${name}: ${code(value)}`),
    ...listsOf(review).flatMap(([title, items]) => ['', `### ${title}`, '', ...items.map((item) => `- ${code(item)}`)]),
    ...(diff.length > 0 ? ['', '### Diff', '', `${fence}diff`, ...diff, fence] : []),
  ]
}

/**
 * @param {TaskReview} review
 * @returns {[title: string, items: string[]][]}
 */
function listsOf({ files, commits, changedSince, miscommitted, unreviewed, movedRefs, denials, evidence }) {
  const warnings = {
    'Changed since the submission, so it cannot be accepted': changedSince,
    'Committed since the submission and no part of it, so it cannot be accepted': unreviewed,
    'Committed with other content than the workspace has': miscommitted,
    'Protected refs that moved': movedRefs,
    'Your own uncommitted work that was destroyed': files.flatMap(describeLoss),
    'Out of scope in a commit, so a push would carry it': commits.flatMap(({ id, files }) =>
      files.filter((file) => !file.inScope).map(({ path }) => `${path} in ${shortened(id)}`),
    ),
  }
  const lists = {
    'Files changed': files.map(describeFile),
    ...(commits.length > 0 && { Commits: commits.map(describeCommit) }),
    Denials: denials.map(describeDenial),
    Evidence: evidence.map(describeEvidence),
  }
  const shown = [...Object.entries(warnings).filter(([, items]) => items.length > 0), ...Object.entries(lists)]
  return shown.map(([title, items]) => [`${title} (${items.length})`, items])
}

/** @param {FileChange & { from?: string, noDiff?: NoDiff }} file */
function describeFile({ path, change, from, before, after, inScope, noDiff, wasDirty, lostForGood }) {
  const kinds = [...new Set([before, after])].filter((kind) => kind !== undefined).join(' -> ')
  const notes = [
    !inScope && 'OUT OF SCOPE',
    kinds !== 'file' && kinds,
    noDiff && NO_DIFF[noDiff],
    wasDirty && !lostForGood && 'its diff includes changes from before RUN',
  ].filter(Boolean)
  return `${change.padEnd(9)}${from === undefined ? '' : `${from} -> `}${path}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`
}

/** @param {FileChange} file */
function describeLoss({ path, lostBy, lostForGood }) {
  if (lostBy !== undefined) return [`${path}: \`dsh-warrant undo ${lostBy}\` brings it back`]
  return lostForGood ? [`${path}: no snapshot has a copy`] : []
}

/** @param {CommitChange} commit */
function describeCommit({ id, message }) {
  return `${shortened(id)} ${message.split('\n')[0]}`
}

/** @param {string} id */
function shortened(id) {
  return id.slice(0, 10)
}

/** @param {Denial} denial */
function describeDenial({ time, outcome, tool, command, rules }) {
  return `${timeOf(time)}  ${outcome} ${tool}: ${command}${rules.length > 0 ? ` [${rules.join(', ')}]` : ''}`
}

/**
 * The task's whole change, then each commit with what that did not show of it.
 * @param {TaskReview} review
 */
function diffOf({ files, commits }) {
  const ofCommits = commits.flatMap((commit) => [
    '',
    `commit ${commit.id}`,
    ...commit.message.split('\n').map((line) => `    ${line}`),
    ...commit.files.map((file) => `  ${describeFile(file)}`),
    ...hunksOf(commit.files),
  ])
  return [...hunksOf(files), ...ofCommits]
}

/** @param {FileChange[]} files */
function hunksOf(files) {
  return files.flatMap(({ path, before, after, ...file }) => {
    const header = [`--- ${before ? `a/${path}` : '/dev/null'}`, `+++ ${after ? `b/${path}` : '/dev/null'}`]
    return 'diff' in file && file.diff ? [...header, ...file.diff.slice(0, -1).split('\n')] : []
  })
}

/** @param {string} text */
function code(text) {
  const [ticks, padding] = [ticksAround(text), text.includes('`') ? ' ' : '']
  return `${ticks}${padding}${text}${padding}${ticks}`
}

/**
 * More backticks than the text has in a row, so that it cannot close them.
 * @param {string} text
 */
function ticksAround(text) {
  return '`'.repeat(1 + (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0))
}
