// The approval card is a plain script for DSH's page, and exports nothing.
export {}
