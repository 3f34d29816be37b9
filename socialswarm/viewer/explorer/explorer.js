// The explorer's behavior. Bokeh calls the default export when the page is ready, and whenever a
// control or a selection changes. layout.py makes the models, and contents.py the tables.

let explorer

export default function (models, changed) {
  if (explorer) explorer.handle(changed)
  else explorer = new Explorer(models)
}

const MOST_LETTERS = 250 // if the names in view have more, only the main particles are named
const [NOBODY, UNKNOWN] = [-1, -2] // in place of a discovery's id
const FAINT = "#cccccc"

const range = (low, high) => Array.from({length: high - low}, (_, k) => low + k)
const short = (value) => String(Number(value.toPrecision(6)))
const escape = (text) => Object.assign(document.createElement("p"), {textContent: text}).innerHTML

/** The first index below `length` at which `reached` holds; it must hold from there on. */
function bisect(length, reached) {
  let [low, high] = [0, length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (reached(middle)) high = middle
    else low = middle + 1
  }
  return low
}

/** Put a list of objects into a Bokeh source's columns. */
function fill(source, rows) {
  source.data = Object.fromEntries(source.columns().map((c) => [c, rows.map((row) => row[c])]))
}

/** Look-ups in the trace's tables. */
class Tables {
  constructor(held, facts) {
    for (const [name, source] of Object.entries(held)) this[name] = source.data
    this.facts = facts
  }

  /** A discovery by its id, or null if the page has none such. */
  discovery(id) {
    const {id: ids, step, particle, value, parent} = this.discoveries
    const k = bisect(ids.length, (k) => ids[k] >= id)
    if (ids[k] !== id) return null
    const [index, name] = [particle[k], this.facts.names[particle[k]]]
    return {id, step: step[k], index, name, value: value[k], parent: parent[k]}
  }

  /** The rows of the voices that guided one move. */
  voicesOf(t, i) {
    const {step, particle} = this.voices
    const from = (i) => bisect(step.length, (k) => (step[k] - t || particle[k] - i) >= 0)
    return range(from(i), from(i + 1))
  }

  /** The last step up to `t` of which a table has rows, or 0. */
  latest({step}, t) {
    return step[bisect(step.length, (k) => step[k] > t) - 1] ?? 0
  }

  edgesAt(t) {
    const {step, u, v} = this.edges
    const from = (t) => bisect(step.length, (k) => step[k] >= t)
    const first = this.latest(this.edges, Math.max(t, 1))
    return range(from(first), from(first + 1)).map((k) => [u[k], v[k]])
  }

  /** Each particle's first descendant or copy of a discovery, and from whom. None if unknown. */
  cascade(id, definition) {
    const {origin, discovery, source} = this.cascades
    const arrivals = this.facts.whole
      ? this.descend(id, definition == "copies")
      : range(0, origin.length).filter((k) => origin[k] == id).map((k) => [discovery[k], source[k]])
    return arrivals.map(([made, from]) => ({...this.discovery(made), from}))
  }

  /** As Trace.cascade does, on a whole page, where a discovery's id is its row. */
  descend(id, onlyCopies) {
    const {step, particle, value, parent, copied} = this.discoveries
    const {discovery, source} = this.voices
    const sign = this.facts.maximize ? -1 : 1
    const lineage = new Set([id])
    const arrivals = new Map([[particle[id], [id, -1]]])
    const guides = (made) =>
      parent[made] == NOBODY || (onlyCopies && !copied[made])
        ? []
        : this.voicesOf(step[made], particle[made]).filter(
            (k) => !onlyCopies || discovery[k] == parent[made],
          )
    const carriers = (made) => guides(made).filter((k) => lineage.has(discovery[k]))
    const doubtful = (made) =>
      made != id && step[made] >= step[id] && guides(made).some((k) => discovery[k] == UNKNOWN)
    if (discovery.includes(UNKNOWN) && range(0, step.length).some(doubtful)) return []
    let end = bisect(step.length, (k) => step[k] >= step[id])
    while (end < step.length && arrivals.size < this.facts.names.length) {
      const t = step[end]
      const made = range(end, (end = bisect(step.length, (k) => step[k] > t)))
      // Unless the order is synchronous, news can make several hops within a step.
      for (let known = 0; known < lineage.size; ) {
        known = lineage.size
        for (const k of made) if (!lineage.has(k) && carriers(k).length) lineage.add(k)
      }
      for (const k of made.filter((k) => lineage.has(k) && !arrivals.has(particle[k]))) {
        const cost = (voice) => sign * value[discovery[voice]]
        const best = carriers(k).reduce((a, b) => (cost(a) < cost(b) ? a : b))
        arrivals.set(particle[k], [k, source[best]])
      }
    }
    return [...arrivals.values()]
  }
}

class Explorer {
  constructor(models) {
    Object.assign(this, models)
    const tables = (this.tables = new Tables(this.held, this.facts))
    const {records, ancestry} = tables
    fill(this.shown.curve, Array.from(records.id, (id) => tables.discovery(id)))
    const ancestor = (id, k) => ({...tables.discovery(id), weight: ancestry.weight[k]})
    fill(this.shown.line, Array.from(ancestry.id, ancestor))
    const options = this.facts.offered.map((id) => {
      const {name, step, value} = tables.discovery(id)
      return [String(id), `${short(value)}, found by ${name} in step ${step} (id ${id})`]
    })
    this.controls.record.options = [["", "(another)"], ...options]
    this.follow()
  }

  handle(changed) {
    const {back, forward, play, watch, step, record, discovery, definition, particle} =
      this.controls
    const button = changed.origin
    if (button == back || button == forward) {
      this.stop()
      this.go(step.value + (button == back ? -1 : 1))
    } else if (button == play) {
      const [from, to] = [step.value, this.facts.last]
      if (this.timer) this.stop()
      else this.play(range(from < to ? from + 1 : 0, to + 1), 150)
    } else if (button == watch) {
      const steps = [...new Set(this.arrivals.map((arrival) => arrival.step))]
      this.play(steps, Math.max(150, Math.min(700, 12000 / steps.length)))
    } else if (changed == record) {
      if (record.value) discovery.value = Number(record.value)
    } else if (changed == discovery || changed == definition) this.follow()
    else if (changed.indices) this.clicked(changed)
    else {
      if (changed == particle && particle.value != "-1") this.tabs.active = 1
      this.draw()
    }
  }

  /** Act on a click on a point or a row. */
  clicked(selection) {
    const [k] = selection.indices
    if (k === undefined) return
    const {nodes, spread, influence} = this.shown
    const source = Object.values(this.shown).find((source) => source.selected == selection)
    selection.indices = []
    if (source == nodes) this.controls.particle.value = String(k)
    else if (source == influence) this.controls.particle.value = String(source.data.index[k])
    else if (source == spread) {
      this.stop()
      this.go(source.data.step[k])
    } else if (source.data.id[k] >= 0) this.controls.discovery.value = source.data.id[k]
  }

  go(t) {
    this.controls.step.value = Math.max(0, Math.min(this.facts.last, t))
  }

  play(steps, interval) {
    this.stop()
    const next = () => {
      this.go(steps.shift())
      if (steps.length) this.timer = setTimeout(next, interval)
      else this.stop()
    }
    this.controls.play.label = "Pause"
    next()
  }

  stop() {
    this.timer = clearTimeout(this.timer)
    this.controls.play.label = "Play"
  }

  /** Take up the discovery whose id is in the box, and go to the end of its spread. */
  follow() {
    const {discovery, definition, record} = this.controls
    const [id, {whole, offered}] = [discovery.value, this.facts]
    this.followable = whole ? this.tables.discovery(id) : offered.includes(id)
    this.stop()
    this.arrivals = this.followable ? this.tables.cascade(id, definition.value) : []
    record.value = offered.includes(id) ? String(id) : ""
    this.controls.watch.disabled = !this.arrivals.length
    if (this.arrivals.length) this.go(this.arrivals.at(-1).step)
    this.draw()
  }

  draw() {
    const t = (this.clock.location = this.controls.step.value)
    const picked = Number(this.controls.particle.value)
    const reached = this.arrivals.filter((arrival) => arrival.step <= t)
    this.texts.story.text = this.story(t, reached)
    this.drawSpread(t)
    this.drawNetwork(t, reached, picked, this.drawHeard(t, picked))
  }

  story(t, reached) {
    const {names, whole} = this.facts
    if (this.followable && !this.arrivals.length)
      return `Whom that discovery reached cannot be known: a later move used a best that a subclass
        made up.`
    if (!this.followable)
      return whole
        ? `The discoveries have ids from 0 to ${this.tables.discoveries.id.length - 1}.`
        : "This thinned page cannot follow that discovery. Choose one from the menu."
    const {id, name, step, value} = this.arrivals[0]
    const found = `<b>Discovery ${id}</b>, of value ${short(value)}, was found by particle
      <b>${escape(name)}</b> (orange) in step ${step}.`
    const others = `of the other ${names.length - 1} (blue)`
    const sofar = t < step ? "" : `By step ${t} it has reached ${reached.length - 1} ${others}.`
    return `${found} ${sofar} In all it reaches ${this.arrivals.length - 1}.
      An arrow shows who passed it to whom.`
  }

  drawSpread(t) {
    const {names, colors} = this.facts
    const spots = new Map()
    for (const [k, {index, step}] of this.arrivals.entries())
      spots.set(index, {x: Math.log1p(step - this.arrivals[0].step), y: k})
    const rows = this.arrivals.map((arrival, k) => {
      const spot = spots.get(arrival.index)
      const {x: x0, y: y0} = spots.get(arrival.from) ?? spot
      const color = arrival.step > t ? FAINT : k ? colors.reached : colors.finder
      const [source, delay] = [names[arrival.from] ?? "(found it)", Math.round(Math.expm1(spot.x))]
      return {...arrival, ...spot, x0, y0, color, source, delay}
    })
    fill(this.shown.spread, rows)
  }

  /** List what guided the picked particle's move, and return the particles that told it. */
  drawHeard(now, picked) {
    const {tables, facts} = this
    const {source, discovery, share} = tables.voices
    const t = facts.whole ? now : tables.latest(tables.voices, now)
    const voices = picked < 0 ? [] : tables.voicesOf(t, picked)
    const rows = voices.map((k) => {
      const {id = "unknown", name, step, value = NaN} = tables.discovery(discovery[k]) ?? {}
      const told = source[k] == picked ? "(itself)" : facts.names[source[k]]
      const age = step === undefined ? undefined : t - step
      return {source: told, id, finder: name, found: step, age, value, share: share[k] / 1e4}
    })
    fill(this.shown.heard, rows)
    const who = `particle <b>${escape(facts.names[picked])}</b> in step ${t}`
    const thinned = t == now ? "" : `The page does not have step ${now}. `
    this.texts.heard.text =
      picked < 0
        ? "Pick a particle, on the network or from the menu."
        : rows.length
          ? `${thinned}What guided ${who} (pink arrows). Click a row to follow that discovery.`
          : `${thinned}Nothing guided ${who}.`
    return t == now ? voices.map((k) => source[k]) : []
  }

  drawNetwork(t, reached, picked, tellers) {
    const {names, places, colors} = this.facts
    const arrivals = new Map(reached.map((arrival) => [arrival.index, arrival]))
    const size = Math.max(5, Math.min(16, 110 / Math.sqrt(names.length)))
    const nodes = places.map(([x, y], i) => {
      const {step, from} = arrivals.get(i) ?? {}
      const [color, state] =
        step === undefined
          ? ["white", "not reached"]
          : from < 0
            ? [colors.finder, `found it in step ${step}`]
            : [colors.reached, `had it from ${names[from]} in step ${step}`]
      const rim = i == picked ? colors.picked : step === undefined ? "#888888" : color
      return {x, y, name: names[i], color, rim, state, size: size + 4 * (i == picked || from < 0)}
    })
    const line = (u, v, part = 1) => {
      const [[x0, y0], [x, y]] = [places[u], places[v]]
      return {x0, y0, x1: x0 + part * (x - x0), y1: y0 + part * (y - y0)}
    }
    // An arrow stops short of the particle, which would hide its head.
    const arrow = (u, v, color) => {
      const length = Math.hypot(places[u][0] - places[v][0], places[u][1] - places[v][1])
      const {x0, y0, x1, y1} = line(u, v, Math.max(0.5, 1 - 0.085 / length))
      return {x0, y0, x1, y1, color, angle: Math.atan2(y1 - y0, x1 - x0) - Math.PI / 2}
    }
    const passed = reached.filter(({from}) => from >= 0)
    fill(this.shown.nodes, nodes)
    fill(this.shown.lines, this.tables.edgesAt(t).map(([u, v]) => line(u, v)))
    fill(this.shown.arrows, [
      ...passed.map(({from, index}) => arrow(from, index, colors.reached)),
      ...tellers.filter((i) => i != picked).map((i) => arrow(i, picked, colors.picked)),
    ])

    const {x_range: across, y_range: up} = this.plots.network
    const hidden = ({x, y}) => x < across.start || x > across.end || y < up.start || y > up.end
    const inView = this.drawn ? nodes.filter((node) => !hidden(node)) : nodes
    const main = [picked, reached[0]?.index, ...tellers.slice(0, 8)].map((i) => nodes[i])
    const letters = inView.reduce((sum, {name}) => sum + name.length + 1, 0)
    fill(this.shown.labels, letters <= MOST_LETTERS ? nodes : main.filter(Boolean))
    this.drawn = true
  }
}
