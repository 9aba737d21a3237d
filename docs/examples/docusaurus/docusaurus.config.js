// Copy Ringside's folder to static/ringside. src/ringside.js loads it.
export default {
  title: "Ringside in Docusaurus",
  url: "https://example.com",
  baseUrl: "/site/",
  clientModules: ["./src/ringside.js"],
  presets: [["classic", { docs: { routeBasePath: "/" }, blog: false }]],
  themeConfig: { navbar: { title: "Ringside in Docusaurus" } },
};
