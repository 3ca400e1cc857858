// What every view knows: the collection, and who is reviewing.

import { get } from "./api.js";

export const TYPES = ["literal", "figurative", "lesson"];

export const session = {
  about: null,

  async refresh() {
    this.about = await get("collection");
    dispatchEvent(new Event("collectionchange"));
  },

  get reviewer() {
    return localStorage.getItem("paremia.reviewer") || this.about.reviewer || "";
  },

  set reviewer(name) {
    localStorage.setItem("paremia.reviewer", name.trim());
  },

  /** The annotation types that the collection uses. */
  get types() {
    const names = Object.keys(this.about.info.annotations);
    return TYPES.filter((type) => names.some((name) => name.startsWith(`${type}_`)));
  },

  /** The languages that have models: the three that ship, and any other that the collection has vectors in. */
  get languages() {
    return [
      ...new Set(["fr", "en", "es", ...Object.keys(this.about.info.annotations).map((name) => name.split("_")[1])]),
    ];
  },
};
