// The body of the card, in the order of reading: what happens, the call itself, and why the person is asked.
import { useState } from 'react'
import { Command } from './command.jsx'
import { Diff } from './diff.jsx'
import { Literal } from './literal.jsx'
import { useText } from './text.js'

/** @import { ReactNode } from 'react' */
/** @import { Card } from '../native/binding.js' */

const FOLDED_FINDINGS = 4
const FOLDED_QUOTE_CHARS = 240

/** @param {{ tool: string, card: Card }} props */
export function Explanation({ tool, card }) {
  const { t, language } = useText()
  return (
    <>
      <Findings tool={tool} card={card} />
      {card.text !== undefined && (
        <Command text={card.text} marks={card.marks} directory={card.directory} isDangerous={card.risk === 'dangerous'} />
      )}
      {card.path !== undefined && <Diff path={card.path} change={card.change} />}
      <dl className="warrant-facts">
        {card.escalation && <Fact label={t('sandbox')}>{t(`mode.${card.escalation}`)}</Fact>}
        {card.whyAsked && (
          <Fact label={t('whyAsked')}>
            {card.whyAsked[language]} {card.despiteGrant && t('despiteGrant')}
          </Fact>
        )}
        {card.remark && <Quote label={t('remark')} text={card.remark} />}
        {card.justification && <Quote label={t('agentSays')} text={card.justification} />}
      </dl>
    </>
  )
}

/**
 * Only what the page itself knows of the request.
 * @param {{ reason?: string, rawArguments?: string, onReload?: () => void }} props
 */
export function Unexplained({ reason, rawArguments, onReload }) {
  const { t } = useText()
  return (
    <>
      <p className="warrant-headline">{t('unexplained')}</p>
      <p className="warrant-note">
        {t('unexplainedHint')}{' '}
        {onReload && (
          <button type="button" className="warrant-link" onClick={onReload}>
            {t('reload')}
          </button>
        )}
      </p>
      {rawArguments && <Command text={rawArguments} marks={[]} />}
      <dl className="warrant-facts">{reason && <Quote label={t('remark')} text={reason} />}</dl>
    </>
  )
}

/** @param {{ tool: string, card: Card }} props */
function Findings({ tool, card: { findings, omittedFindings } }) {
  const { t, language } = useText()
  const [isOpen, setOpen] = useState(false)
  // A danger is never folded away.
  const shown = findings.filter(({ risk }, index) => isOpen || index < FOLDED_FINDINGS || risk === 'dangerous')
  if (findings.length === 0) {
    return (
      <p className="warrant-headline">
        <Literal text={t('uses', { tool })} />
      </p>
    )
  }
  return (
    <ul className="warrant-findings">
      {shown.map(({ risk, words }, index) => (
        <li key={index} className={index === 0 || risk === 'dangerous' ? 'warrant-headline' : undefined}>
          <Literal text={words[language]} />
        </li>
      ))}
      {shown.length < findings.length ? (
        <li>
          <button type="button" className="warrant-link" onClick={() => setOpen(true)}>
            {t('moreFindings', { count: findings.length - shown.length })}
          </button>
        </li>
      ) : (
        omittedFindings > 0 && <li>{t('omittedFindings', { count: omittedFindings })}</li>
      )}
    </ul>
  )
}

/** @param {{ label: string, children: ReactNode }} props */
export function Fact({ label, children }) {
  return (
    <>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </>
  )
}

/**
 * Text from the agent or another plugin. It stays within its own row, so that it cannot imitate a row of ours.
 * @param {{ label: string, text: string }} props
 */
function Quote({ label, text }) {
  const { t } = useText()
  const [isOpen, setOpen] = useState(false)
  const isFolded = !isOpen && text.length > FOLDED_QUOTE_CHARS
  const shown = isFolded ? `${text.slice(0, FOLDED_QUOTE_CHARS).toWellFormed()}…` : text
  return (
    <Fact label={label}>
      <q>
        <Literal text={shown.replaceAll('\n', ' ')} />
      </q>{' '}
      {isFolded && (
        <button type="button" className="warrant-link" onClick={() => setOpen(true)}>
          {t('showAll')}
        </button>
      )}
    </Fact>
  )
}
