// What `Policy` takes.
import type { Authority, Settings } from '../native/index.js'

/** The keys of the `auto-approve` row. `relaxedRules` and the patterns bear on risk; the others are only checked. */
export type PolicyConfig = Partial<Settings>

export interface PolicyOptions {
  /** The path of a rules file, which is read once. */
  rulesFile?: string | undefined
}

/** A call of any DSH tool. */
export interface ToolCall {
  /** Such as `bash`, `write` or `edit`. */
  tool: string
  /** The tool's own arguments, such as `{ command, workdir? }` for `bash`. */
  arguments: unknown
}

/** Where a call would run. Paths are absolute and need not exist. */
export interface AssessContext {
  /** The project's folder. */
  workspace: string
  /** The user's home folder. */
  home: string
  /** The checked-out branch. By default it is read from the repository. */
  branch?: string
  /** Where the call starts. By default the workspace. */
  cwd?: string
  /** By default `~/.dsh`. */
  dshHome?: string
  /** By default the system's temp folder, `/tmp` and `/var/tmp`. */
  temp?: string | readonly string[]
  /** A running task's authority. It needs no `taskId` or `source` here. */
  authority?: Partial<Authority> | null
}
