//! What a session's preset and the user's config mean to the gates.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Auto,
    /// The `auto` preset that newer hosts reserve for a reviewer of their own.
    HostAuto,
    /// No sandbox and no questions. This is the only tier in which danger is not looked for.
    Unwatched,
    Other,
    /// The preset could not be found out. Nothing is allowed automatically.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SessionPermissions {
    /// A child agent's is that of its root session.
    pub tier: Tier,
    /// The user has turned the sandbox off.
    pub full_access: bool,
    /// False where the approval policy is `never`.
    pub can_ask: bool,
    pub child: bool,
}

/// The config keys that change the order of the gates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TierRules {
    pub routine_rules: bool,
    pub check_sandboxed: bool,
    pub max_user_message_chars: u64,
}

impl Default for TierRules {
    fn default() -> Self {
        Self { routine_rules: true, check_sandboxed: true, max_user_message_chars: 2000 }
    }
}
