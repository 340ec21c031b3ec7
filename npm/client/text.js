// The card's own words. What it says of a call comes from the engine, in both languages.
import { createContext, useContext } from 'react'
import * as panel from './panel/text.js'

const en = {
  ...panel.en,
  language: 'en',
  waiting: 'Approval needed',
  dangerous: 'Dangerous',
  mayBeDangerous: 'May be dangerous',
  unconfined: 'No sandbox',
  details: 'What this call does',
  uses: 'Uses {tool}',
  loading: 'Reading the call…',
  unexplained: 'The details of this call are not available',
  unexplainedHint: 'Its effects are not shown. Read the call yourself before you allow it.',
  reload: 'Load again',
  moreFindings: 'Show {count} more',
  omittedFindings: '{count} more effects are not listed.',

  directory: 'in {directory}',
  folded: '{count} characters folded',
  showAll: 'Show all of it',
  showLines: 'Show {count} lines',
  fold: 'Show less',
  riskyPart: 'Risky part: ',
  'basis.file': 'Changes',
  'basis.new-file': 'New file',
  'basis.withheld': 'Replaces the whole file. Its present content is not shown',
  'basis.passage': 'One passage',
  'basis.every-passage': 'Every occurrence',
  noChange: 'No lines change.',
  'ending.lf': 'LF',
  'ending.crlf': 'CRLF',
  'ending.none': 'no line break',
  cutLine: '{count} more characters not shown',
  omittedLines: '{count} more lines change too, and are not shown.',

  sandbox: 'Sandbox',
  'mode.danger-full-access': 'Off for this call: full access. It can read and change any file that you can, credentials included.',
  'mode.workspace-write': 'Widened for this call. It can write in the project.',
  whyAsked: 'Why it asks',
  despiteGrant: '“Allow this task” does not cover it.',
  agentSays: 'The agent says',
  remark: 'Reason given',

  reject: 'Reject',
  allowOnce: 'Allow once',
  allowTask: 'Allow this task',
  allowTaskHint: 'Calls leave the sandbox unasked until this turn ends. Dangerous ones still ask.',
  message: 'If you reject: a message to the agent',
  remember: 'Remember this exact call for the session',
  'failed.amend': 'Nothing was answered, as DSH did not take the message or the checkbox. Try again, or clear it.',
  'failed.answer': 'Your answer was not accepted. Try again.',
  'failed.unreachable': 'DSH did not confirm that the task is allowed. Try again.',
  'failed.unrecorded': 'The task is not allowed: the audit could not record it. Try again.',
  'failed.fault': 'The task is not allowed: dsh-warrant failed. Try again.',
  'failed.stale': 'The task is not allowed: this request is no longer waiting.',
  'failed.not-offered': 'The task is not allowed: that is no longer possible for this request.',
  'failed.changed': 'The task is not allowed: a script or path changed while this call waited.',

  refusedIn: 'Refused in {time}',
  notifyMe: 'Notify me',
  notifyMeHint: 'Show a browser notification when an approval waits',
  title: '● Approval needed · ',
}

/** @typedef {keyof typeof en} Key */
/** @typedef {(key: Key, values?: Record<string, string | number>) => string} Translate */

/** @type {Record<Key, string>} */
const zh = {
  ...panel.zh,
  language: 'zh',
  waiting: '等待审批',
  dangerous: '危险操作',
  mayBeDangerous: '可能是危险操作',
  unconfined: '不受沙箱限制',
  details: '这次调用会做什么',
  uses: '使用 {tool}',
  loading: '正在读取调用…',
  unexplained: '无法获取这次调用的详情',
  unexplainedHint: '此处未列出它的影响。允许之前，请自行核对调用内容。',
  reload: '重新加载',
  moreFindings: '显示其余 {count} 项',
  omittedFindings: '另有 {count} 项影响未列出。',

  directory: '运行于 {directory}',
  folded: '已折叠 {count} 个字符',
  showAll: '展开全部',
  showLines: '展开 {count} 行',
  fold: '收起',
  riskyPart: '风险部分：',
  'basis.file': '改动',
  'basis.new-file': '新文件',
  'basis.withheld': '覆盖整个文件，现有内容不予显示',
  'basis.passage': '一处片段',
  'basis.every-passage': '所有匹配处',
  noChange: '没有任何行发生变化。',
  'ending.lf': 'LF',
  'ending.crlf': 'CRLF',
  'ending.none': '无换行符',
  cutLine: '另有 {count} 个字符未显示',
  omittedLines: '另有 {count} 行同样有改动，未予显示。',

  sandbox: '沙箱',
  'mode.danger-full-access': '本次调用不受沙箱限制，拥有完全访问权限：可读取和修改你有权访问的任何文件，包括凭据。',
  'mode.workspace-write': '本次调用放宽沙箱，可写入项目目录。',
  whyAsked: '询问原因',
  despiteGrant: '“允许本次任务”不涵盖此调用。',
  agentSays: '智能体自述',
  remark: '请求理由',

  reject: '拒绝',
  allowOnce: '允许一次',
  allowTask: '允许本次任务',
  allowTaskHint: '本轮结束前，离开沙箱不再询问；危险操作仍会询问。',
  message: '拒绝时给智能体的留言',
  remember: '本会话内记住这条完全相同的调用',
  'failed.amend': 'DSH 未收到留言或勾选项，因此尚未答复。请重试，或将其清除。',
  'failed.answer': '你的答复未被接受，请重试。',
  'failed.unreachable': 'DSH 未确认已允许本次任务，请重试。',
  'failed.unrecorded': '未能允许本次任务：审计记录无法写入。请重试。',
  'failed.fault': '未能允许本次任务：dsh-warrant 出错。请重试。',
  'failed.stale': '未能允许本次任务：该请求已不再等待答复。',
  'failed.not-offered': '未能允许本次任务：该请求已不支持此操作。',
  'failed.changed': '未能允许本次任务：等待期间脚本或路径发生了变化。',

  refusedIn: '{time} 后自动拒绝',
  notifyMe: '通知我',
  notifyMeHint: '有审批等待时显示浏览器通知',
  title: '● 等待审批 · ',
}

export const TEXT = { en, zh }

/** DSH's `t` stays the same function when the language changes, so it is wrapped in an object that does not. */
export const Translation = createContext({ t: /** @type {Translate} */ (key => en[key]) })

export function useText() {
  const { t } = useContext(Translation)
  return { t, language: t('language') === 'zh' ? /** @type {const} */ ('zh') : /** @type {const} */ ('en') }
}
