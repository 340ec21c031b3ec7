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
        # DSH copies this table into the user's patch, where it can outlive the plugin. So this must hold without it too.
        description: While dsh-warrant is on, it approves routine work for you. Otherwise this is workspace-write.
      danger-full-access:
        sandbox: danger-full-access
        approval: never

# Defaults live in each row's schema, since a user's patch replaces a row's whole config.
- insert:
    - id: warrant
      name: dsh-warrant
    - id: auto-approve
      name: dsh-warrant/auto-approve
      # Each row that needs the first goes off with it, or DSH would wait for it.
      disabled: &with-warrant !!js "[...ctx.get('loader').entries()].some(row => row.options.id === 'warrant' && row.disabled)"
    - id: turn-approval
      name: dsh-warrant/turn-approval
      disabled: *with-warrant
    # The task rows also load without the `warrant` row, in memory, so it is here that they are told to wait for it.
    - id: governed-workflow
      name: dsh-warrant/governance
      disabled: *with-warrant
      inject: [warrantTasks]
    - id: governed-workflow-evidence
      name: dsh-warrant/evidence-service
      disabled: *with-warrant
      inject: [warrantTasks]
    - id: governed-workflow-guard
      name: dsh-warrant/guard-service
      disabled: *with-warrant
      inject: [warrantTasks]
    - id: governed-workflow-skill
      name: dsh-warrant/governed-builder-skill
      disabled: *with-warrant
    - id: governed-workflow-lifecycle-tools
      name: dsh-warrant/lifecycle-tool-service
      disabled: *with-warrant
      inject: [warrantTasks]
    - id: hook-dsh-workspace-approve
      name: dsh-warrant/workspace-approve
      disabled: *with-warrant
      inject: [warrantTasks]
    # It has no id, so that it cannot be switched off with the others.
    - name: dsh-warrant/off-switch

# DSH Web serves before every row has loaded. This holds agents back until the gates are in place.
- id: agent-loop
  inject: [warrantReady, warrantTasksReady]
