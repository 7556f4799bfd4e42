// For PennController 2. Upload this file to Scripts, in place of main.js, and lists.csv to Resources.
// The table's cells are HTML: entities such as &#60; keep their text from becoming markup.
PennController.ResetPrefix(null);
DebugOff();

// These texts are yours to edit.
const CONSENT = {{ consent | tojson }};
const INSTRUCTIONS = {{ instructions | tojson }};
const QUESTION = {{ texts.question | tojson }};
const LABELS = {{ [texts.low, texts.high] | tojson }};
const COMPLETION_URL = {{ texts.completion_url | tojson }};
const MIDPOINT = {{ midpoint }};
const TABLE = "lists.csv";

// The counter moves at the start, or participants who overlap would all get one list.
SetCounter("counter", "inc", 1);
{% if has_practice %}
Sequence("counter", "consent", "instructions", "practice", "again", "retry", "gate", "main", "send", "end");
{% else %}
Sequence("counter", "consent", "instructions", "main", "send", "end");
{% endif %}

let mistakes = 0;
let retrying = false;
const participant = GetURLParameter("PROLIFIC_PID") || GetURLParameter("participant") || "";
const sentences = row => (row.stim_sentence1 ? [row.stim_sentence1, row.stim_sentence2] : [row.stim_sentence])
  .map(sentence => `<p><b>${sentence}</b></p>`).join("");
const page = (html, label) => [
  newText("page", html).css("max-width", "40em").print(),
  newButton("next", label).center().print().wait(),
];
const rating = row => [
  newText("item", `${sentences(row)}<p>${QUESTION}</p>`).center().print(),
  newScale("rating", 101).slider()
    .before(newText("low", LABELS[0])).after(newText("high", LABELS[1]))
    .log("last").center().print().wait(),
  newButton("rated", "Continue").center().print().wait().remove(),
  getScale("rating").disable(),
];
const feedback = row => [
  newVar("value").set(getScale("rating"))
    .test.is(value => row.stim_expected === "high" ? value > MIDPOINT : value < MIDPOINT)
    .success(newText("right", "<p><b>Right.</b></p>").print())
    .failure(newText("wrong", "<p><b>Not quite.</b></p>").print(), newFunction("count", () => mistakes++).call()),
  ...page(`This one belongs ${row.stim_expected === "high" ? "above" : "below"} the middle. ${row.stim_feedback || ""}`, "Continue"),
];
const logged = (trial, row) => Object.keys(row).filter(name => name.startsWith("stim_"))
  .reduce((each, name) => each.log(name, row[name]), trial.log("participant", participant));
const rows = practice => GetTable(TABLE).filter(row => (row.stim_kind === "practice") === practice);

newTrial("consent", ...page(CONSENT, "I agree"));
newTrial("instructions", ...page(INSTRUCTIONS, "Continue"));
{% if has_practice %}
Template(rows(true), row => logged(newTrial("practice", ...rating(row), ...feedback(row)), row));
newTrial("again",
  newFunction("decide", () => { retrying = mistakes > 0; mistakes = 0; }).call(),
  newFunction("retrying", () => retrying).test.is(true)
    .success(...page("Not all of your ratings were as expected. Please try the practice once more.", "Continue")));
Template(rows(true), row => logged(newTrial("retry",
  newFunction("retrying", () => retrying).test.is(true).success(...rating(row), ...feedback(row))), row));
newTrial("gate",
  newFunction("passed", () => mistakes === 0).test.is(true)
    .success(...page("The study starts now. There is no feedback from here on.", "Continue"))
    .failure(
      SendResults(),
      newText("failed", "The practice was not passed, so the study ends here. Thank you for your time.").print(),
      newButton("never").wait()));
{% endif %}
Template(rows(false), row => logged(newTrial("main", ...rating(row)), row));
SendResults("send");
newTrial("end",
  newText("thanks", "<p>Thank you. The study is finished.</p>"
    + (COMPLETION_URL ? `<p><a href="${COMPLETION_URL}">Return to Prolific</a></p>` : "")).print(),
  newButton("never").wait());
