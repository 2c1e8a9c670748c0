// Everything that the page says, as [Vietnamese, English].
export const WORDS = {
  annotator: ["gán nhãn", "annotator"],
  checker: ["kiểm tra", "checker"],
  adjudicator: ["Phân xử bất đồng", "Adjudication"],
  overall: ["Toàn bài", "Overall"],
  positive: ["Khen", "Positive"],
  negative: ["Chê", "Negative"],
  neutral: ["Trung tính", "Neutral"],
  useless: ["Loại bỏ", "Useless"],
  save: ["Lưu", "Save"],
  undo: ["Hoàn tác", "Undo"],
  search: ["Gõ tên khía cạnh…", "Type an aspect's name…"],
  noMatch: ["Không có khía cạnh nào như vậy.", "No aspect is called that."],
  needsOverall: ["Hãy chọn nhãn cho toàn bài trước khi lưu.", "Choose the overall label before you save."],
  suggested: ["Máy gợi ý nhãn này. Hãy đọc kỹ rồi sửa hoặc lưu.", "The model suggested this label. Read, then correct or save."],

  saving: ["Đang lưu…", "Saving…"],
  saved: ["✓ Đã lưu", "✓ Saved"],
  undone: ["Đã hoàn tác", "Undone"],
  failed: ["Chưa lưu", "Not saved"],
  saveFailed: [
    "Chưa lưu được. Nhãn vẫn còn trên trang: nhấn Enter để thử lại.",
    "Not saved. Your label is still on the page: press Enter to try again.",
  ],
  undoFailed: ["Chưa hoàn tác được. Hãy thử lại.", "Not undone. Try again."],
  offline: ["Không kết nối được máy chủ. Trang sẽ tự thử lại.", "The server does not answer. The page keeps trying."],
  401: [
    "Liên kết không hợp lệ. Hãy mở đúng liên kết riêng mà người tạo dự án gửi cho bạn.",
    "This link is not valid. Open the personal link that the project's owner sent you.",
  ],
  404: [
    "Chưa lưu: người gán nhãn vừa rút lại bài đó. Đây là bài tiếp theo.",
    "Not saved: its annotator has just taken that review back. Here is the next one.",
  ],
  409: [
    "Không sửa được nữa: bài đó đã được kiểm tra hoặc đang được phân xử.",
    "Too late to change: that review has gone on to checking or adjudication.",
  ],

  nothingLeft: ["Hiện không còn bài nào", "Nothing is waiting for you"],
  moreMayCome: ["Khi có bài mới, trang sẽ tự hiện ra.", "When another review comes to you, it appears here."],

  guideline: ["Hướng dẫn", "Guideline"],
  positiveMeans: ["Người viết hài lòng.", "The writer is pleased."],
  negativeMeans: ["Người viết không hài lòng.", "The writer is displeased."],
  neutralMeans: ["Khen chê ngang nhau, hoặc không rõ.", "Praise and blame cancel out, or it is unclear."],
  uselessMeans: ["Không có ý kiến cá nhân: quảng cáo, câu hỏi, lạc đề.", "No personal opinion: an advert, a question, off topic."],

  keys: ["Phím tắt", "Keys"],
  keyInstant: ["khen, chê, trung tính, rồi lưu luôn", "positive, negative, neutral, and save"],
  keyChoose: ["khen, chê, trung tính", "positive, negative, neutral"],
  keyUseless: ["loại bỏ bài", "useless"],
  keyClear: ["bỏ khía cạnh, hoặc loại bỏ bài", "clear the aspect, or useless"],
  keyFind: ["tìm khía cạnh (kiểu VNI: gõ dấu cách trước số)", "find an aspect (VNI: space before the digit)"],
  keyMove: ["chuyển dòng", "move between rows"],
  keyOthers: ["lấy nhãn của từng người", "take each person's label"],
  keyScroll: ["cuộn bài dài", "scroll a long review"],
};
