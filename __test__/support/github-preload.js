// Loaded into a child process, where it sends what is meant for GitHub to the stand-in.
const { fetch } = globalThis

globalThis.fetch = (resource, init) => {
  const url = new URL(resource.url ?? resource)
  return fetch(url.hostname === 'api.github.com' ? new URL(url.pathname, process.env.STAND_IN_GITHUB) : resource, init)
}
