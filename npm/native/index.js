// The way into the Rust engine. `npm run build` writes binding.js and its types from crates/node.
export * from './binding.js'
