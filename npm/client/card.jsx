// The approval card: loads what the engine says of a request, and stays answerable whatever goes wrong.
import { useEffect, useState } from 'react'
import { Boundary } from './boundary.jsx'
import { Explanation, Unexplained } from './explanation.jsx'
import { Frame } from './frame.jsx'
import { useText } from './text.js'

/** @import { CardDetails } from '../protocol.js' */
/** @import { Request } from './host.js' */

/** How long "Allow once" waits for the details. They are still shown if they come later. */
const PATIENCE_MS = 3000

/** @typedef {{ request: Request, rawArguments?: string }} Props */

/** @param {Props} props */
export function ApprovalCard(props) {
  const fallback = (
    <Frame request={props.request}>
      <Unexplained reason={props.request.reason} rawArguments={props.rawArguments} />
    </Frame>
  )
  return (
    <Boundary fallback={fallback}>
      <ExplainedCard {...props} />
    </Boundary>
  )
}

/** @param {Props} props */
function ExplainedCard({ request, rawArguments }) {
  const { t } = useText()
  const { details, isLoading, reload } = useDetails(request)
  return (
    <Frame request={request} details={details} isLoading={isLoading} onOutdated={reload}>
      {details?.card ? (
        <Explanation tool={request.tool} card={details.card} />
      ) : isLoading ? (
        <p className="warrant-note">{t('loading')}</p>
      ) : (
        <Unexplained reason={request.reason} rawArguments={rawArguments} onReload={reload} />
      )}
    </Frame>
  )
}

/** @param {Request} request */
function useDetails(request) {
  const [state, setState] = useState({ details: /** @type {CardDetails | null} */ (null), isLoading: true })
  const [attempt, setAttempt] = useState(0)
  useEffect(() => {
    let isCurrent = true
    const giveUp = () => isCurrent && setState(({ details }) => ({ details, isLoading: false }))
    const timer = setTimeout(giveUp, PATIENCE_MS)
    request.details().then(details => isCurrent && setState({ details, isLoading: false }), giveUp)
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [request, attempt])
  return { ...state, reload: () => setAttempt(count => count + 1) }
}
