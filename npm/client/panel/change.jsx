// One change on the timeline, with its diff and its Undo.
import { useState } from 'react'
import { Literal } from '../literal.jsx'
import { useText } from '../text.js'
import { messageOf } from './loading.js'
import { Failure, FileDiff, Names, Sentence } from './parts.jsx'

/** @import { ReactNode } from 'react' */
/** @import { ChangePreview, ChangeSummary, UndoPlan, Undone } from '../../native/binding.js' */
/** @import { AskPanel } from '../../protocol.js' */

/** @typedef {{ preview?: ChangePreview, undone?: Undone, plan?: UndoPlan, failure?: string }} Shown */

const PAGE_FILES = 20

/** @param {{ ask: AskPanel, change: ChangeSummary, time: ReactNode, onUndone(): void }} props */
export function Change({ ask, change: { number, origin, command, files, lost, lostForGood }, time, onUndone }) {
  const { t } = useText()
  const [{ preview, undone, plan, failure }, setShown] = useState(/** @type {Shown} */ ({}))
  const [isBusy, setBusy] = useState(false)

  /** @param {() => Promise<Shown>} work */
  async function show(work) {
    if (isBusy) return
    setBusy(true)
    setShown(await work().catch(error => ({ failure: messageOf(error) })))
    setBusy(false)
  }
  const look = () => ask('preview', { change: number })
  const toggle = () => show(async () => (preview ? {} : { preview: await look() }))
  // It asks for no confirmation: it keeps what has changed since, and can itself be undone.
  const undo = () =>
    show(async () => {
      const { plan } = preview ?? (await look())
      if (isEmpty(plan)) return { plan }
      const undone = await ask('undo', { change: number, digest: plan.digest })
      onUndone()
      return { plan, undone }
    })

  return (
    <>
      <p className="warrant-row-head">
        <span className="warrant-dot" />
        <strong>{t(origin === 'undo' ? 'change.undo' : lost.length > 0 ? 'kind.destroyed' : 'change.call')}</strong>
        <span className="warrant-note">#{number}</span>
        {time}
      </p>
      <pre className="warrant-call">
        <Literal text={command} multiline />
      </pre>
      <p className="warrant-note">
        <Names names={[...new Set([...lost, ...files])]} />
      </p>
      {lostForGood.length > 0 && (
        <p className="warrant-failure">
          {t('change.noCopy')} <Names names={lostForGood} />
        </p>
      )}
      <p className="warrant-buttons" aria-busy={isBusy}>
        <button type="button" className="warrant-button" aria-expanded={Boolean(preview)} aria-disabled={isBusy} onClick={toggle}>
          {t(preview ? 'change.hideDiff' : 'change.showDiff')}
        </button>
        <button type="button" className="warrant-button" aria-disabled={isBusy} onClick={event => event.detail <= 1 && undo()}>
          {t('change.undoIt')}
        </button>
        <span role="status">{undone && undone.failures.length === 0 && t(plan?.left.length ? 'change.partlyUndone' : 'change.undone')}</span>
      </p>
      <Failure message={failure} />
      {undone?.failures.map(message => <Failure key={message} message={message} />)}
      {preview && <Diffs preview={preview} />}
      <Remainder number={number} plan={plan ?? preview?.plan} />
    </>
  )
}

/** @param {UndoPlan} plan */
const isEmpty = ({ files, refs }) => files.length + refs.length === 0

/** @param {{ preview: ChangePreview }} props */
function Diffs({ preview: { plan, diffs } }) {
  const { t } = useText()
  const [count, setCount] = useState(PAGE_FILES)
  return (
    <div className="warrant-stack">
      {plan.files.slice(0, count).map(({ path, action }, index) => (
        <FileDiff key={path} path={path} diff={diffs[index]} note={t(`undoes.${action}`)} />
      ))}
      {plan.files.length > count && (
        <button type="button" className="warrant-link" onClick={() => setCount(count + PAGE_FILES)}>
          {t('moreFindings', { count: Math.min(PAGE_FILES, plan.files.length - count) })}
        </button>
      )}
      {plan.refs.length > 0 && (
        <p>
          {t('change.refs')} <Names names={plan.refs} />
        </p>
      )}
    </div>
  )
}

/**
 * What an undo leaves as it is.
 * @param {{ number: number, plan?: UndoPlan }} props
 */
function Remainder({ number, plan }) {
  const { t } = useText()
  if (!plan) return null
  const byCause = [...Map.groupBy(plan.left, ({ why }) => why)]
  return (
    <>
      {isEmpty(plan) && <p className="warrant-note">{t('change.nothing')}</p>}
      {byCause.map(([why, files]) => (
        <p key={why} className="warrant-note">
          {t(`left.${why}`)} <Names names={files.map(({ path }) => path)} />
        </p>
      ))}
      {byCause.some(([why]) => ['changed-since', 'shared', 'not-saved'].includes(why)) && (
        <p className="warrant-note">
          <Sentence text={t('change.force', { number })} />
        </p>
      )}
    </>
  )
}
