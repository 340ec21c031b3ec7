# DSH has no way to add one preset, so this repeats its table with `sandboxed-auto` in it.
- id: permission
  config:
    presets:
      read-only:
        sandbox: read-only
        approval: ask
      workspace-write:
        sandbox: workspace-write
        approval: ask
      sandboxed-auto:
        sandbox: workspace-write
        approval: ask
        name: Auto
        description: Routine work passes, dangerous calls are put to you, and every decision is recorded.
      danger-full-access:
        sandbox: danger-full-access
        approval: never

# Defaults live in each row's schema, since a user's patch replaces a row's whole config.
- insert:
    - id: warrant
      name: dsh-warrant
    - id: auto-approve
      name: dsh-warrant/auto-approve
    - id: turn-approval
      name: dsh-warrant/turn-approval
    # The task rows also load without the `warrant` row, in memory, so it is here that they are told to wait for it.
    - id: governed-workflow
      name: dsh-warrant/governance
      inject: [warrantTasks]
    - id: governed-workflow-evidence
      name: dsh-warrant/evidence-service
      inject: [warrantTasks]
    - id: governed-workflow-guard
      name: dsh-warrant/guard-service
      inject: [warrantTasks]
    - id: governed-workflow-skill
      name: dsh-warrant/governed-builder-skill
    - id: governed-workflow-lifecycle-tools
      name: dsh-warrant/lifecycle-tool-service
      inject: [warrantTasks]
    - id: hook-dsh-workspace-approve
      name: dsh-warrant/workspace-approve
      inject: [warrantTasks]

# DSH Web serves before every row has loaded. This holds agents back until the gates are in place.
- id: agent-loop
  inject: [warrantReady, warrantTasksReady]
