// Edits one of DSH's YAML files, and keeps its comments, its line endings and its byte order mark.
import { lstatSync } from 'node:fs'
import { isNode, isPair, isSeq, visit } from 'yaml'
import { parseYaml, withoutMark } from '../doctor/files.js'
import { readText, textChange } from './change.js'

/** @import { Document, Node, YAMLMap, YAMLSeq } from 'yaml' */

/**
 * @param {string} file
 * @param {(document: Document) => void} edit
 */
export function editYaml(file, edit) {
  const before = readText(file)
  const body = withoutMark(before ?? '')
  const mark = before?.slice(0, before.length - body.length) ?? ''
  const text = body.replaceAll('\r\n', '\n')
  // A long number keeps its digits.
  const document = parseYaml(file, text, { intAsBigInt: true })
  const print = () => document.toString({ lineWidth: 0, flowCollectionPadding: /[[{] \S/.test(text) })

  const unedited = print()
  edit(document)
  const edited = print()
  if (edited === unedited) return []
  if (edited === '{}\n' && !lstatSync(file).isSymbolicLink()) return textChange(file, before, undefined)
  return textChange(file, before, mark + edited.replaceAll('\n', before?.includes('\r\n') ? '\r\n' : '\n'))
}

/**
 * Takes out an entry, and leaves the comments in it where it stood.
 * @param {YAMLMap | YAMLSeq} collection
 * @param {string | number} key
 */
export function remove(collection, key) {
  const index = isSeq(collection) ? Number(key) : collection.items.findIndex((pair) => String(pair.key) === key)
  if (index < 0) return
  const [entry] = collection.items.splice(index, 1)
  const comments = (isPair(entry) ? [entry.key, entry.value] : [entry]).filter(isNode).flatMap(commentsIn)
  if (collection.items.length === 0) collection.flow = true
  if (comments.length === 0) return

  const next = collection.items[index]
  const follower = isPair(next) ? next.key : next
  if (isNode(follower)) follower.commentBefore = joined([...comments, follower.commentBefore])
  else if (index === 0) collection.commentBefore = joined([collection.commentBefore, ...comments])
  else collection.comment = joined([...comments, collection.comment])
}

/** @param {Node} root */
function commentsIn(root) {
  /** @type {(string | null | undefined)[]} */
  const comments = []
  visit(root, { Node: (_, node) => void comments.push(node.commentBefore, node.comment) })
  return comments.filter(Boolean)
}

/** @param {(string | null | undefined)[]} comments */
const joined = (comments) => comments.filter(Boolean).join('\n')
