// DSH draws no chat until a session's first message, so the answer to a slash command before that would go unseen.
import { useEffect, useState } from 'react'
import { useText } from '../text.js'
import { Sentence } from './parts.jsx'

const COMMANDS = ['warrant', 'task', 'auto-report']

/** @param {{ watch(listener: (name: string, text: string) => void): () => void }} props */
export function CommandReply({ watch }) {
  const { t, language } = useText()
  const [reply, setReply] = useState(/** @type {{ name: string, text: string } | undefined} */ (undefined))
  useEffect(() => watch((name, text) => setReply(COMMANDS.includes(name) ? { name, text } : undefined)), [watch])
  return (
    reply && (
      <section className="warrant-reply warrant-surface" role="status" lang={language}>
        <header>
          <code>/{reply.name}</code>
          <button type="button" className="warrant-close" aria-label={t('close')} onClick={() => setReply(undefined)} />
        </header>
        <p tabIndex={0}>
          <Sentence text={reply.text} />
        </p>
      </section>
    )
  )
}
