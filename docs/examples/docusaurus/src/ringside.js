import config from "@generated/docusaurus.config";

// Only once React has taken over the page: until then it would object to the Run buttons.
export function onRouteDidUpdate({ previousLocation }) {
  if (previousLocation) return;
  const script = document.createElement("script");
  script.src = `${config.baseUrl}ringside/ringside.js`;
  document.head.append(script);
}
