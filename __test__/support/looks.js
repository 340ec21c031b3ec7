// What a person would see of an element on the page.
/* global document, getComputedStyle, OffscreenCanvas */

/** Whether its middle is on the screen, and neither covered nor scrolled away. */
export const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect()
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  })

/** WCAG's ratio between its text and the backgrounds behind it. */
export const contrastOf = (locator) =>
  locator.evaluate((element) => {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d')
    const luminanceAfter = (colours) => {
      for (const colour of colours) Object.assign(canvas, { fillStyle: colour }).fillRect(0, 0, 1, 1)
      const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
      const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255))
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    }
    const backgrounds = []
    for (let it = element; it; it = it.parentElement) backgrounds.unshift(getComputedStyle(it).backgroundColor)
    const both = [luminanceAfter(backgrounds), luminanceAfter([getComputedStyle(element).color])]
    return Math.max(...both) / Math.min(...both)
  })
