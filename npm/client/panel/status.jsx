import { useText } from '../text.js'
import { Sentence } from './parts.jsx'

/** @import { Feature, Health } from '../../native/binding.js' */

/**
 * What `/warrant` says, with the faults first.
 * @param {{ features: Feature[] }} props
 */
export function Features({ features }) {
  const { t, language } = useText()
  const rank = (/** @type {Feature} */ { health }) => Number(health.state !== 'unavailable')
  return (
    <ul className="warrant-rows">
      {features.toSorted((one, other) => rank(one) - rank(other)).map(({ name, health }) => (
        <li key={name.en} data-state={health.state}>
          <p className="warrant-row-head">
            <span className="warrant-dot" />
            <strong>{name[language]}</strong>
            <span className="warrant-note">{t(`state.${health.state}`)}</span>
          </p>
          <HealthText health={health} />
        </li>
      ))}
    </ul>
  )
}

/** @param {{ health: Health }} props */
export function HealthText({ health: { detail, fix } }) {
  const { t, language } = useText()
  return (
    <>
      <p className="warrant-note">
        <Sentence text={detail[language]} />
      </p>
      {fix && (
        <p>
          {t('fix')}
          <Sentence text={fix[language]} />
        </p>
      )}
    </>
  )
}
