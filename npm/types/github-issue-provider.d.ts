export { GitHubIssueAuthorityProvider, parseV1AuthorityBlock } from '../../index.js'
