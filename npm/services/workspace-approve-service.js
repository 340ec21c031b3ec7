// `ctx.workspaceApprove`.

/**
 * Every call takes any value, and none throws.
 * @param {import('../native/index.js').ExactApprovals} approvals
 * @returns {import('../types/services.js').WorkspaceApproveService}
 */
export function workspaceApproveService(approvals) {
  /** @typedef {Record<string, (first?: unknown, second?: unknown, third?: unknown) => unknown>} Calls */
  return Object.freeze(
    /** @satisfies {Calls} */ ({
      bind: candidate => approvals.bind(candidate),
      approve: (id, who, constraints) => approvals.approve(id, who, constraints) ?? undefined,
      deny: (id, who) => approvals.deny(id, who) ?? undefined,
      revoke: (id, who) => approvals.revoke(id, who) ?? undefined,
      check: candidate => ({ id: undefined, ...approvals.check(candidate) }),
      binding: id => approvals.binding(id) ?? undefined,
      bindings: limit => approvals.bindings(limit),
      statistics: () => approvals.statistics(),
    }),
  )
}
