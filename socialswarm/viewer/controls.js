// The controls of the stepper and the live page. They send actions to player.py, one at a time,
// and show the frames that come back.

const MARKUP = `
<div class="row menus"></div>
<p role="alert"></p>
<fieldset>
  <p class="introduction"></p>
  <div class="row">
    <button name="reset" title="Go back to the start, and drop any fork">Reset</button>
    <button name="back">Back</button>
    <button name="play">Play</button>
    <button name="forward">Forward</button>
    <input name="slider" type="range" aria-label="Slide to a step">
    <label>Step <input name="step" type="number"></label>
    <select name="speed" aria-label="Speed">
      <option value="1000">slow</option>
      <option value="300" selected>medium</option>
      <option value="0">fastest</option>
    </select>
  </div>
  <div class="row">
    <label>Particle <select name="particle" aria-label="Particle"></select></label>
    <select name="follow" aria-label="Follow a discovery">
      <option value="" hidden>Follow a discovery…</option>
      <option value="swarm">the swarm's best now</option>
      <option value="particle">this particle's best now</option>
      <option value="none">stop following</option>
    </select>
    <span title="Try a change to the picked particle in a fork, from this step on">What if:</span>
    <button name="silence" title="Nobody hears it any more">Silence it</button>
    <button name="remove" title="It stops searching, and nobody hears it">Remove it</button>
    <select name="cut" aria-label="Cut an edge"></select>
    <button name="undo" title="Drop the fork">Undo</button>
  </div>
  <div class="view">
    <div><img alt="The network, the search space, and the best value so far"></div>
    <div><p class="progress"></p><div class="runs"></div></div>
  </div>
</fieldset>`

const element = (tag, properties) => Object.assign(document.createElement(tag), properties)

/** Give a menu these [text, value] options. One that has them is left alone, so it stays open. */
function offer(select, options) {
  if (select.offered == (select.offered = JSON.stringify(options))) return
  select.replaceChildren(...options.map(([text, value]) => new Option(text, value)))
}

/** A move in numbers. The style sheet shrinks it until its table's lines fit. */
function explanation(text) {
  const rows = text.split("\n").filter((line) => line.includes("  "))
  const style = `--letters: ${Math.max(1, ...rows.map((row) => row.length))}`
  return element("pre", {className: "move", textContent: text, style})
}

export class Controls {
  /** `ask` takes a request, and promises the frame that answers it. */
  constructor(root, ask) {
    root.classList.add("swarm")
    root.innerHTML = MARKUP
    Object.assign(this, {root, ask, queue: [], frame: {}})
    const named = [...root.querySelectorAll("[name]")].map((control) => [control.name, control])
    const is = (this.is = Object.fromEntries(named))
    const stopAnd = (action, value) => {
      this.playing = false
      this.send(action, value)
    }

    is.back.onclick = () => stopAnd("go", () => this.frame.step - 1)
    is.forward.onclick = () => stopAnd("go", () => this.frame.step + 1)
    is.play.onclick = () => {
      this.playing = !this.playing
      this.send("go", () => (this.playing && this.atEnd ? this.frame.first : this.frame.step))
    }
    is.slider.oninput = () => {
      this.queue = this.queue.filter(({action}) => action != "go")
      stopAnd("go", is.slider.valueAsNumber)
    }
    is.step.onchange = () => stopAnd("go", is.step.value ? Number(is.step.value) : this.frame.step)
    for (const name of ["reset", "silence", "remove", "undo"]) is[name].onclick = () => stopAnd(name)
    is.cut.onchange = () => stopAnd("cut", Number(is.cut.value))
    is.particle.onchange = () => this.send("pick", is.particle.value ? +is.particle.value : null)
    is.follow.onchange = () => {
      this.send("follow", is.follow.value == "none" ? null : is.follow.value)
      is.follow.value = ""
    }
    this.find(".menus").onchange = ({target}) => stopAnd("choose", [target.name, target.value])

    const image = this.find("img")
    image.onmousemove = (event) => {
      image.title = this.frame.names?.[this.particleAt(event)] ?? ""
      image.style.cursor = image.title ? "pointer" : ""
    }
    image.onclick = (event) => this.send("pick", this.particleAt(event))
  }

  find(selector) {
    return this.root.querySelector(selector)
  }

  get atEnd() {
    return this.frame.step == this.frame.last
  }

  /** The particle of the first network that is under the pointer, or null. */
  particleAt({offsetX, offsetY, target: {width, height}}) {
    const spots = this.frame.spots ?? []
    const gaps = spots.map(([x, y]) => Math.hypot(x * width - offsetX, y * height - offsetY))
    const least = gaps.reduce((a, b) => Math.min(a, b), 14)
    return least < 14 ? gaps.indexOf(least) : null
  }

  /** Queue a user's action. A value that is a function is read when its turn comes. */
  send(action, value = null) {
    this.queue.push({action, value})
    this.is.play.textContent = this.playing ? "Pause" : "Play"
    this.work()
  }

  /** Ask for the queued actions in turn, and then for the next step of play or of a long jump. */
  async work() {
    if (this.busy) return
    clearTimeout(this.timer)
    this.busy = true
    this.root.ariaBusy = "true"
    const started = performance.now()
    const {action, value, automatic} = this.queue.shift()
    const request = {action, value: value instanceof Function ? value() : value}
    const frame = await this.ask({...request, step: this.frame.step})
    this.busy = false
    // A user who acted meanwhile meant the step on screen, so play's next frame is dropped.
    if (!(automatic && this.queue.length)) this.show(frame)
    if (this.queue.length) return this.work()
    this.root.ariaBusy = String("pending" in frame)
    if ("pending" in frame) this.later(frame.pending, 0)
    else if (this.playing)
      this.later(frame.step + 1, started + Number(this.is.speed.value) - performance.now())
  }

  later(step, delay) {
    this.timer = setTimeout(() => {
      if (!this.root.isConnected) return this.stop()
      this.queue.push({action: "go", value: step, automatic: true})
      this.work()
    }, delay)
  }

  stop() {
    clearTimeout(this.timer)
    this.playing = false
    this.is.play.textContent = "Play"
  }

  show(frame) {
    this.find(".progress").textContent =
      "pending" in frame ? `Going to step ${frame.pending}: now at ${frame.reached}…` : ""
    if ("pending" in frame) return
    this.find("[role=alert]").textContent = frame.failure ?? frame.trouble
    if (frame.failure || frame.trouble || frame.step == frame.last) this.stop()
    if (frame.failure) return
    this.showMenus(frame)
    this.frame = frame
    this.find("fieldset").hidden = !frame.image
    if (!frame.image) return

    const {step, first, last, names, picked} = frame
    const is = this.is
    this.find("img").src = frame.image
    this.find(".introduction").textContent = frame.introduction
    this.find(".runs").replaceChildren(
      ...frame.runs.flatMap(({status, spread, move}) => [
        element("p", {className: "status", textContent: status}),
        element("p", {className: "spread", textContent: spread}),
        explanation(move),
      ]),
    )
    if (!is.slider.matches(":active")) Object.assign(is.slider, {min: first, max: frame.end})
    Object.assign(is.step, {min: first, max: last})
    offer(is.particle, [["(none)", ""], ...names.map((name, i) => [name, i])])
    offer(is.cut, [["Cut its edge from…", ""], ...frame.cut.map((i) => [names[i], i])])
    is.cut.value = ""
    if (!this.queue.length) {
      is.slider.value = step
      is.particle.value = picked ?? ""
      if (!(this.playing && is.step.matches(":focus"))) is.step.value = step
    }
    const {silence, remove, forked: undo} = frame
    const possible = {back: step > first, forward: step < last, silence, remove, undo}
    for (const [name, can] of Object.entries(possible)) is[name].disabled = !can
    is.cut.disabled = !frame.cut.length
    is.follow.options[2].disabled = picked == null
    is.follow.options[3].disabled = !frame.following
  }

  /** Make the menus once. After that set only the choices that changed, so typing is left alone. */
  showMenus({menus, choices}) {
    for (const [name, {label, hint, options}] of Object.entries(menus)) {
      if (!this.is[name]) {
        this.is[name] = element(options.length ? "select" : "input", {name, ariaLabel: label})
        if (options.length) offer(this.is[name], options.map((option) => [option, option]))
        const box = element("label", {textContent: label, title: hint})
        this.find(".menus").appendChild(box).append(this.is[name])
      }
      if (choices[name] != this.frame.choices?.[name]) this.is[name].value = choices[name]
    }
  }
}

// In a notebook, anywidget calls this for each view of the widget.
export default {
  render({model, el}) {
    let awaited = {}
    const controls = new Controls(el, (request) =>
      new Promise((resolve) => {
        awaited = {id: Math.random().toString(36), resolve}
        model.send({id: awaited.id, request})
      }),
    )
    // A frame that answers no request of this view was set from Python, or by another view.
    const receive = () => {
      const frame = model.get("frame")
      if (awaited.id && frame.id == awaited.id) return awaited.resolve(frame)
      controls.stop()
      controls.show(frame)
    }
    model.on("change:frame", receive)
    receive()
    return () => {
      model.off("change:frame", receive)
      controls.stop()
    }
  },
}
