"use strict";
async function startPage(needsKey) {
  const element = (id) => document.getElementById(id);
  let latest = 0;

  // Routes are relative, so that the page also works under a proxy's path.
  async function ask(route, parameters) {
    const json = { headers: { "Content-Type": "application/json" }, body: JSON.stringify(parameters) };
    const response = await fetch(route, parameters && { method: "POST", ...(parameters instanceof FormData ? { body: parameters } : json) });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    return answer;
  }

  const choices = () => ({ ...JSON.parse(element("pair").value), api_key: element("key").value });

  async function translateFile() {
    const form = new FormData();
    for (const [name, value] of Object.entries(choices())) form.append(name, value);
    form.append("file", element("file").files[0]);
    const [link, message] = [element("download"), element("file-message")];
    link.hidden = true;
    message.className = "";
    message.textContent = "Translating…";
    try {
      const answer = await ask("translate_file", form);
      const address = answer.translatedFileUrl.split("/").pop();
      link.href = `download_file/${address}`;
      link.textContent = `Save ${decodeURIComponent(address.slice(address.indexOf(".") + 1))}`;
      link.hidden = false;
      message.textContent = answer.warning ? `The file needs a look: ${answer.warning}` : "";
    } catch (error) {
      message.className = "error";
      message.textContent = error.message;
    }
  }

  async function translate() {
    const turn = ++latest;
    const q = element("text").value;
    const parameters = choices();
    element("message").textContent = element("translation").textContent = "";
    element("attention-section").hidden = true;
    const firstLine = q.split("\n").find((line) => line.trim());
    if (!firstLine) return;
    const answer = await ask("translate", { ...parameters, q });
    if (turn !== latest) return;
    element("translation").textContent = answer.translatedText;
    element("message").textContent = answer.warning ?? "";
    const { sentences } = await ask("attention", { ...parameters, q: firstLine });
    if (turn !== latest) return;
    element("attention-section").hidden = false;
    showAttention(element("attention"), sentences);
  }

  const showError = (error) => { element("message").textContent = error.message; };
  element("key-label").hidden = !needsKey;
  element("form").onsubmit = (event) => {
    event.preventDefault();
    translate().catch(showError);
  };
  element("file-form").onsubmit = async (event) => {
    event.preventDefault();
    event.submitter.disabled = true;
    await translateFile();
    event.submitter.disabled = false;
  };
  element("text").onkeydown = (event) => {
    // While Chinese or Japanese is being composed, Enter picks a word.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    element("form").requestSubmit();
  };

  const languages = await ask("languages").catch(showError);
  for (const source of languages ?? []) {
    for (const target of source.targets) {
      const name = `${source.name} → ${languages.find((language) => language.code === target).name}`;
      element("pair").add(new Option(name, JSON.stringify({ source: source.code, target })));
    }
  }
  const settings = await ask("frontend/settings").catch(showError);
  element("file").accept = settings?.supportedFilesFormat.join() ?? "";
  element("endings").textContent = `Its name may end in ${settings?.supportedFilesFormat.join(" ")}`;
}
