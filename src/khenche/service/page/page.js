import { byId, offerLanguages } from "../common/common.js";
import { drawFiles, followLanguage } from "./file.js";
import { drawReview } from "./review.js";
import { connect, drawConnection } from "./server.js";
import { say } from "./words.js";

function draw() {
  drawConnection();
  drawReview();
  drawFiles();
}

byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  connect(draw);
});
offerLanguages(say, () => {
  draw();
  followLanguage();
});
connect(draw);
