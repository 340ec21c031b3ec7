import { Component } from 'react'

/** @import { ReactNode } from 'react' */

/**
 * If a view throws, DSH takes down what is around it too, such as the composer.
 * @extends {Component<{ fallback: ReactNode, children: ReactNode }, { hasFailed: boolean }>}
 */
export class Boundary extends Component {
  state = { hasFailed: false }

  static getDerivedStateFromError() {
    return { hasFailed: true }
  }

  render() {
    return this.state.hasFailed ? this.props.fallback : this.props.children
  }
}
