// The default preset in settings.yaml.
import { isMap, isScalar } from 'yaml'
import { readSettings } from '../doctor/files.js'
import { editYaml, remove } from './yaml-file.js'

/**
 * @param {string} file
 * @param {string | undefined} preset nothing to take the key out
 */
export function saveDefault(file, preset) {
  if ((readSettings(file).permission?.defaultPreset ?? undefined) === preset) return []
  return editYaml(file, (document) => {
    if (!isMap(document.contents)) document.contents = document.createNode({})
    const sections = /** @type {import('yaml').YAMLMap} */ (document.contents)
    if (sections.items.length === 0) sections.flow = false

    const found = sections.get('permission', true)
    if (!found || (isScalar(found) && found.value === null)) {
      const empty = Object.assign(document.createNode({}), { commentBefore: found?.comment })
      sections.set(document.createNode('permission'), empty)
    }
    const section = sections.get('permission')
    if (!isMap(section)) throw new Error(`${file}: \`permission\` is not a mapping of keys. Mend it by hand`)

    if (preset !== undefined) section.set('defaultPreset', preset)
    else if (section.items.length === 1) remove(sections, 'permission')
    else remove(section, 'defaultPreset')
  })
}
