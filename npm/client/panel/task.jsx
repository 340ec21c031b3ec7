// A governed task's limits and its review. Accepting stays on the command line, which an agent's shell may not use.
import { useCallback } from 'react'
import { Fact } from '../explanation.jsx'
import { Literal } from '../literal.jsx'
import { useText } from '../text.js'
import { useLoaded } from './loading.js'
import { Failure, FileDiff, Names, Sentence } from './parts.jsx'
import { HealthText } from './status.jsx'

/** @import { Overview } from '../../native/binding.js' */
/** @import { AskPanel } from '../../protocol.js' */

/** @param {{ ask: AskPanel, overview: Overview }} props */
export function Task({ ask, overview: { task, taskHealth } }) {
  const { t } = useText()
  if (!task) {
    return (
      <div className="warrant-empty">
        <HealthText health={taskHealth} />
        {taskHealth.state === 'working' && (
          <p className="warrant-note">
            <Sentence text={t('task.start')} />
          </p>
        )}
      </div>
    )
  }
  const { authority, state, returnReason, acceptedBy } = task
  const names = (/** @type {readonly string[]} */ all) => (all.length > 0 ? <Names names={all} max={Infinity} /> : t('task.none'))
  return (
    <div className="warrant-stack">
      <h3 className="warrant-headline">
        <Literal text={authority.taskId} /> <span className="warrant-tag">{t(`task.${state}`)}</span>
      </h3>
      <dl className="warrant-facts">
        <Fact label={t('task.source')}>{names([authority.taskReference ?? authority.source])}</Fact>
        <Fact label={t('task.paths')}>{authority.allowedPaths ? names(authority.allowedPaths) : t('task.any')}</Fact>
        {authority.candidateBranch && <Fact label={t('task.branch')}>{names([authority.candidateBranch])}</Fact>}
        <Fact label={t('task.protected')}>{names(authority.protectedBranches ?? [])}</Fact>
        {returnReason && (
          <Fact label={t('task.returned')}>
            <Literal text={returnReason} />
          </Fact>
        )}
        {acceptedBy && (
          <Fact label={t('task.accepted')}>
            <Literal text={acceptedBy} />
          </Fact>
        )}
      </dl>
      {state === 'REVIEW_PENDING' && !acceptedBy && (
        <>
          <p>{t('task.decide')}</p>
          <div className="warrant-code">
            <pre>{'dsh-warrant task review\ndsh-warrant task accept --by <name>\ndsh-warrant task return --reason <text>'}</pre>
          </div>
        </>
      )}
      <Review key={`${authority.taskId} ${state}`} ask={ask} />
    </div>
  )
}

/** @param {{ ask: AskPanel }} props */
function Review({ ask }) {
  const { t } = useText()
  const { value: review, failure, reload } = useLoaded(useCallback(() => ask('review', {}), [ask]))
  return (
    <>
      <h3 className="warrant-row-head">
        <strong>{t('task.files')}</strong>
        <button type="button" className="warrant-link" onClick={reload}>
          {t('reload')}
        </button>
      </h3>
      <Failure message={failure} />
      {review && review.changedSince.length > 0 && (
        <p className="warrant-failure">
          {t('task.changedSince')} <Names names={review.changedSince} />
        </p>
      )}
      {review?.files.length === 0 && <p className="warrant-note">{t('task.noFiles')}</p>}
      {review?.files.map(({ path, inScope, diff }) => (
        <div key={path} data-stray={!inScope || undefined}>
          <FileDiff path={path} diff={diff} note={t(inScope ? 'task.inScope' : 'task.outOfScope')} />
        </div>
      ))}
    </>
  )
}
