// The session's decisions and changes, newest first.
import { useMemo, useState } from 'react'
import { Literal } from '../literal.jsx'
import { useText } from '../text.js'
import { Change } from './change.jsx'
import { useLoaded } from './loading.js'
import { Failure } from './parts.jsx'

/** @import { ChangeSummary, DecisionKind, SessionDecision } from '../../native/binding.js' */
/** @import { AskPanel } from '../../protocol.js' */

/** @typedef {'stopped' | 'allowed' | 'changes' | 'other'} Group */
/** @typedef {{ key: string, time: number, group: Group, text: string, decision?: SessionDecision, change?: ChangeSummary }} Entry */

const POLL_MS = 3000
/** How many more are drawn at each press of "Show earlier". */
const PAGE_ENTRIES = 100
const FILTERS = /** @type {const} */ (['all', 'stopped', 'changes', 'allowed'])

/** @type {Record<DecisionKind, Group>} */
const GROUPS = {
  destroyed: 'changes',
  'timed-out': 'stopped',
  denied: 'stopped',
  rejected: 'stopped',
  unanswered: 'stopped',
  asked: 'other',
  warned: 'other',
  'by-person': 'allowed',
  'by-grant': 'allowed',
  'by-classifier': 'allowed',
  'by-memory': 'allowed',
  'by-rule': 'allowed',
  routine: 'allowed',
  other: 'other',
}

/** @param {{ ask: AskPanel }} props */
export function Timeline({ ask }) {
  const { t } = useText()
  const decisions = useLoaded(useMemo(() => decisionLoader(ask), [ask]), POLL_MS)
  const changes = useLoaded(useMemo(() => () => ask('changes', {}), [ask]), POLL_MS)
  const [filter, setFilter] = useState(/** @type {typeof FILTERS[number]} */ ('all'))
  const [search, setSearch] = useState('')
  const [count, setCount] = useState(PAGE_ENTRIES)

  const entries = useMemo(() => entriesOf(decisions.value ?? [], changes.value ?? []), [decisions.value, changes.value])
  const found = entries.filter(({ text }) => text.includes(search.trim().toLowerCase()))
  const within = (/** @type {string} */ name) => found.filter(({ group }) => name === 'all' || group === name)
  const shown = within(filter)
  return (
    <>
      <div className="warrant-filters" role="group" aria-label={t('filter')}>
        {FILTERS.map(name => (
          <button key={name} type="button" aria-pressed={name === filter} onClick={() => setFilter(name)}>
            {t(`filter.${name}`)} <span>{within(name).length}</span>
          </button>
        ))}
        <input
          type="search"
          className="warrant-input"
          placeholder={t('search')}
          aria-label={t('search')}
          value={search}
          onChange={event => setSearch(event.target.value)}
        />
      </div>
      <Failure message={decisions.failure} />
      <Failure message={changes.failure} />
      {decisions.value && changes.value && shown.length === 0 && (
        <p className="warrant-empty warrant-note">{t(entries.length === 0 ? 'timeline.empty' : 'timeline.noMatch')}</p>
      )}
      <ol className="warrant-rows">
        {shown.slice(0, count).map(({ key, time, group, decision, change }) => (
          <li key={key} data-group={change?.lost.length || decision?.kind === 'destroyed' ? 'lost' : group}>
            {decision && <Decision decision={decision} time={<Time time={time} />} />}
            {change && <Change ask={ask} change={change} time={<Time time={time} />} onUndone={changes.reload} />}
          </li>
        ))}
      </ol>
      {shown.length > count && (
        <button type="button" className="warrant-button" onClick={() => setCount(count + PAGE_ENTRIES)}>
          {t('timeline.earlier', { count: shown.length - count })}
        </button>
      )}
    </>
  )
}

/**
 * Each load fetches only the records that are new. An answer takes the place of its question.
 * @param {AskPanel} ask
 */
function decisionLoader(ask) {
  /** @type {Map<number, SessionDecision>} */
  const bySeq = new Map()
  let after = 0
  return async () => {
    for (let hasMore = true; hasMore; ) {
      const page = await ask('decisions', { after })
      for (const decision of page.decisions) bySeq.set(decision.answers ?? decision.seq, decision)
      after = page.last
      hasMore = page.hasMore
    }
    return [...bySeq.values()]
  }
}

/**
 * @param {SessionDecision[]} decisions
 * @param {ChangeSummary[]} changes
 * @returns {Entry[]}
 */
function entriesOf(decisions, changes) {
  // While its change is on record, that tells of a loss, and can undo it.
  const isTold = (/** @type {SessionDecision} */ it) => changes.some(({ number }) => number === it.change)
  const ofDecisions = decisions
    .filter(decision => decision.kind !== 'destroyed' || !isTold(decision))
    .map(decision => ({
      key: `decision ${decision.answers ?? decision.seq}`,
      time: decision.time,
      group: GROUPS[decision.kind],
      text: `${decision.tool} ${decision.command} ${decision.why}`.toLowerCase(),
      decision,
    }))
  const ofChanges = changes.map(change => ({
    key: `change ${change.number}`,
    time: change.time,
    group: /** @type {const} */ ('changes'),
    text: [change.command, ...change.files].join(' ').toLowerCase(),
    change,
  }))
  return [...ofDecisions, ...ofChanges].sort((one, other) => one.time - other.time).reverse()
}

/** @param {{ decision: SessionDecision, time: import('react').ReactNode }} props */
function Decision({ decision: { kind, tool, command, why, whyAsked, isDangerous, isByChild }, time }) {
  const { t, language } = useText()
  return (
    <>
      <p className="warrant-row-head">
        <span className="warrant-dot" />
        <strong>{t(`kind.${kind}`)}</strong>
        <span className="warrant-note">
          <Literal text={isByChild ? `${tool} · ${t('byChild')}` : tool} />
        </span>
        {isDangerous && <span className="warrant-tag">{t('dangerous')}</span>}
        {time}
      </p>
      {command && (
        <pre className="warrant-call">
          <Literal text={command} multiline />
        </pre>
      )}
      {kind !== 'routine' && (
        <p className="warrant-note warrant-why">
          {/* The audit's own words are English. */}
          {language === 'zh' && whyAsked?.zh}
          <span lang="en">
            <Literal text={why} />
          </span>
        </p>
      )}
    </>
  )
}

/** @param {{ time: number }} props */
function Time({ time }) {
  const { language } = useText()
  const date = new Date(time)
  const isToday = date.toDateString() === new Date().toDateString()
  const day = isToday ? '' : `${date.toLocaleDateString(language, { month: 'short', day: 'numeric' })} `
  return <time dateTime={date.toISOString()}>{day + date.toLocaleTimeString(language, { hourCycle: 'h23' })}</time>
}
