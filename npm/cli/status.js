/** Exit statuses. Those for risks avoid 1 to 14, which Node itself uses when it crashes. */
export const Status = Object.freeze({
  success: 0,
  failure: 1,
  usage: 2,

  routine: 0,
  unknown: 20,
  dangerous: 30,
})
