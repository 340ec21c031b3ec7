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

# DSH Web serves before every row has loaded. This holds agents back until the gates are in place.
- id: agent-loop
  inject: [warrantReady]
