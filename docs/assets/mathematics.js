// Arithmatex wraps each formula in \( \) or \[ \]. An error stays on the page, where a test finds it.
for (const element of document.querySelectorAll(".arithmatex")) {
  const source = element.textContent.trim();
  katex.render(source.slice(2, -2), element, { displayMode: source.startsWith("\\["), throwOnError: false });
}
