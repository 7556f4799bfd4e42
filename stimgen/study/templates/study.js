// The course of the study. Its texts and settings are in index.html, and its items in lists.js.

const text = id => `<div class="text">${document.getElementById(id).innerHTML}</div>`;

function escaped(value) {
  const element = document.createElement("span");
  element.textContent = value;
  return element.innerHTML;
}

function shown(item) {
  const sentences = item.stim_sentence1 ? [item.stim_sentence1, item.stim_sentence2] : [item.stim_sentence];
  return sentences.map(sentence => `<p class="sentence">${escaped(sentence)}</p>`).join("");
}

// From the address; else in turn on JATOS; else by the participant's id, so that a reload keeps the list.
async function listFor(parameters, participant) {
  const numbers = Object.keys(LISTS);
  if (numbers.includes(parameters.list)) return parameters.list;
  for (let tries = 0; SETTINGS.save === "jatos" && tries < 5; tries++) {
    try {
      const turn = jatos.batchSession.get("turn") ?? 0;
      await jatos.batchSession.set("turn", turn + 1);
      return numbers[turn % numbers.length];
    } catch {  // Someone else took this turn.
      await new Promise(resume => setTimeout(resume, 300));
    }
  }
  const hash = [...participant].reduce((sum, letter) => (sum * 131 + letter.codePointAt(0)) % 1000003, 0);
  return numbers[hash % numbers.length];
}

function endOnJatos(successful) {
  if (SETTINGS.save === "jatos") jatos.endStudyAjax(successful);
}

function download(data, run) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([data], {type: "application/json"}));
  link.download = `ratings-${run}.json`;
  link.click();
}

async function send(data, run) {
  if (SETTINGS.save === "download") return download(data, run);
  if (SETTINGS.save === "jatos") return jatos.submitResultData(data);
  const response = await fetch(SETTINGS.save, {method: "POST", headers: {"Content-Type": "application/json"}, body: data});
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
}

// The completion code appears only once the data are safe.
async function finish(display, data, run, passed) {
  const button = (label, action) => {
    const element = Object.assign(document.createElement("button"), {className: "jspsych-btn", textContent: label});
    element.addEventListener("click", action);
    display.append(element, " ");
  };
  const conclude = downloaded => {
    window.onbeforeunload = null;
    endOnJatos(passed && !downloaded);
    display.innerHTML = text(passed ? "finished" : "failed") + (downloaded ? text("downloaded") : "");
    if (downloaded) button("Download again", () => download(data, run));
    if (passed && SETTINGS.completionCode) {
      display.insertAdjacentHTML("beforeend", `<p>Your completion code is <b>${escaped(SETTINGS.completionCode)}</b>.</p>`);
      button("Return to Prolific", () => location.assign(SETTINGS.completionUrl));
    }
  };
  display.textContent = "Saving…";
  try {
    await send(data, run);
    conclude(SETTINGS.save === "download");
  } catch {
    display.innerHTML = text("unsaved");
    button("Try again", () => finish(display, data, run, passed));
    button("Download", () => { download(data, run); conclude(true); });
  }
}

async function start(parameters) {
  let consented = false, passed = true, attempt = 1;
  const jsPsych = initJsPsych({
    show_progress_bar: true,
    message_progress_bar: "Progress",
    on_finish: () => {
      const display = jsPsych.getDisplayElement();
      const ratings = jsPsych.data.get().filter({trial_type: "html-slider-response"}).ignore("stimulus");
      if (!consented) endOnJatos(false);
      // jsPsych clears the page when this returns.
      setTimeout(() => consented ? finish(display, ratings.json(), run, passed) : display.innerHTML = text("declined"));
    },
  });
  const run = jsPsych.randomization.randomID(12);
  const participant = parameters.PROLIFIC_PID || parameters.participant || run;
  const items = LISTS[await listFor(parameters, participant)];
  const practice = items.filter(item => item.stim_kind === "practice");
  const {PROLIFIC_PID, STUDY_ID, SESSION_ID} = parameters;
  jsPsych.data.addProperties({participant, run, started: new Date().toISOString(), PROLIFIC_PID, STUDY_ID, SESSION_ID});

  const page = (stimulus, more) => ({type: jsPsychHtmlButtonResponse, stimulus, choices: ["Continue"], ...more});
  const rating = item => ({
    type: jsPsychHtmlSliderResponse,
    stimulus: `${shown(item)}<p>${escaped(SETTINGS.question)}</p>`,
    labels: SETTINGS.labels.map(escaped),
    min: 0,
    max: 100,
    slider_start: SETTINGS.midpoint,
    require_movement: true,
    data: {...item},
  });
  const feedback = item => page(() => {
    const offset = jsPsych.data.getLastTrialData().values()[0].response - SETTINGS.midpoint;
    const high = item.stim_expected === "high", right = high ? offset > 0 : offset < 0;
    passed &&= right;
    const verdict = `${right ? "Right" : "Not quite"}: this one belongs ${high ? "above" : "below"} the middle.`;
    return `${shown(item)}<p><b>${verdict}</b></p><p>${escaped(item.stim_feedback ?? "")}</p>`;
  });
  const practising = {
    timeline: [
      page(() => text(attempt > 1 ? "again" : "practice"), {on_finish: () => { passed = true; }}),
      ...practice.flatMap(item => [rating(item), feedback(item)]),
    ],
    loop_function: () => {
      if (!passed && ++attempt > SETTINGS.practiceAttempts) jsPsych.abortExperiment();
      return !passed && attempt <= SETTINGS.practiceAttempts;
    },
  };

  jsPsych.run([
    page(text("consent"), {
      choices: ["I agree", "I do not agree"],
      on_finish: data => {
        consented = data.response === 0;
        if (consented) window.onbeforeunload = event => event.preventDefault();
        else jsPsych.abortExperiment();
      },
    }),
    page(text("instructions")),
    ...(practice.length ? [practising] : []),
    page(text("start")),
    ...items.filter(item => item.stim_kind !== "practice").map(rating),
  ]);
}

if (SETTINGS.save === "jatos") jatos.onLoad(() => start(jatos.urlQueryParameters));
else start(Object.fromEntries(new URLSearchParams(location.search)));
