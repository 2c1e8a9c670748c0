// What the page says, as [Vietnamese, English]. messages.js has what the server may tell it.
import { speaker } from "../common/common.js";

export const WORDS = {
  headline: ["Khách hàng khen gì, chê gì?", "What do customers praise and blame?"],
  lead: [
    "Dán một đánh giá để xem từng lời khen chê, hoặc thả cả tệp để nhận báo cáo và bảng Excel.",
    "Paste a review to see each remark in it, or drop whole files to get a report and a workbook.",
  ],
  privacy: ["Máy chủ không lưu đánh giá hay tệp của bạn.", "The server keeps none of your reviews or files."],
  api: ["API cho lập trình viên", "API for developers"],
  keyLabel: ["Máy chủ này cần khoá truy cập. Hãy hỏi người quản trị.", "This server needs an access key. Ask the person who runs it."],
  keyButton: ["Tiếp tục", "Continue"],
  retry: ["Thử lại", "Try again"],

  reviewTitle: ["Một đánh giá", "One review"],
  placeholder: ["Dán một đánh giá tiếng Việt vào đây…", "Paste a Vietnamese review here…"],
  examples: ["Thử ví dụ:", "Try an example:"],
  domain: ["Lĩnh vực", "Domain"],
  detect: ["Tự nhận biết", "Detect it"],
  ownModel: ["Mô hình riêng", "Your own model"],
  analyze: ["Phân tích", "Analyse"],
  positive: ["Tích cực", "Positive"],
  negative: ["Tiêu cực", "Negative"],
  neutral: ["Trung lập", "Neutral"],
  praise: ["Khen", "Praise"],
  complaint: ["Chê", "Complaint"],
  request: ["Đề nghị", "Request"],
  confidence: ["độ tin cậy {percent}%", "{percent}% confident"],
  rating: ["ước tính {stars} sao", "about {stars} stars"],
  spam: ["có thể là tin rác", "likely spam"],
  noRemarks: ["Không thấy lời khen, chê hay đề nghị nào.", "No praise, complaint or request was found."],

  fileTitle: ["Cả tệp đánh giá", "Files of reviews"],
  drop: ["Thả tệp hoặc thư mục vào đây, hoặc bấm để chọn", "Drop files or a folder here, or click to choose"],
  formats: ["Excel, CSV, JSON, Parquet hoặc văn bản", "Excel, CSV, JSON, Parquet or plain text"],
  sending: ["Đang gửi…", "Sending…"],
  waiting: ["Đang chờ đến lượt…", "Waiting for its turn…"],
  reading: ["Đang đọc tệp…", "Reading…"],
  analysing: ["Đang xử lý: {done} / {total} dòng", "Working: {done} of {total} rows"],
  writing: ["Đang viết báo cáo…", "Writing the report…"],
  cancel: ["Dừng", "Cancel"],
  done: ["Đã phân tích {rows} dòng · {domain}", "Analysed {rows row} · {domain}"],
  readFile: ["{file}: {rows} dòng, cột “{columns}”.", "{file}: {rows row}, reviews in “{columns}”."],
  readSheet: ["{file}, trang tính “{sheet}”: {rows} dòng, cột “{columns}”.", "{file}, sheet “{sheet}”: {rows row}, reviews in “{columns}”."],
  changed: [
    "{files} đã thay đổi sau khi bạn chọn. Đây là kết quả của bản cũ: hãy chọn lại tệp để đọc bản mới.",
    "{files} changed after you chose it. This is from the earlier copy: choose it again to read the new one.",
  ],
  topicCount: ["{reviews} đánh giá", "{reviews review}"],
  downloadReport: ["Tải báo cáo", "Download the report"],
  downloadWorkbook: ["Tải bảng Excel", "Download the workbook"],
  report: ["Báo cáo", "Report"],

  readingOptions: ["Cách đọc tệp", "How to read the files"],
  sheets: ["Trang tính (không chọn: tự động)", "Sheets (none ticked: automatic)"],
  columns: ["Cột chứa đánh giá (không chọn: tự động)", "Review columns (none ticked: automatic)"],
  headerRow: ["Dòng tiêu đề (0: không có)", "Header row (0: none)"],
  encoding: ["Bảng mã", "Encoding"],
  cp1258: ["Windows tiếng Việt (1258)", "Windows Vietnamese (1258)"],
  cp1252: ["Windows Tây Âu (1252)", "Windows Western (1252)"],
  "utf-16-le": ["UTF-16 LE", "UTF-16 LE"],
  "utf-16-be": ["UTF-16 BE", "UTF-16 BE"],
  skipBadRows: ["Bỏ qua các dòng hỏng", "Skip the broken rows"],
  reportOptions: ["So sánh, thời gian và chủ đề", "Comparison, dates and topics"],
  groupBy: ["So sánh theo", "Compare by"],
  date: ["Cột ngày", "Date column"],
  stars: ["Cột số sao", "Stars column"],
  namedTopics: ["Chủ đề của bạn, mỗi dòng một chủ đề kèm vài cụm từ", "Your own topics, one on a line, with a few phrases"],
  copyTopics: ["Điền các chủ đề đã tìm thấy để sửa", "Fill in the topics found, to edit them"],
  automatic: ["Tự động", "Automatic"],
  none: ["Không", "Nothing"],
  apply: ["Áp dụng", "Apply"],
};
export const say = speaker(WORDS);

export const ENCODINGS = ["cp1258", "cp1252", "utf-16-le", "utf-16-be"];

// Invented reviews.
export const EXAMPLES = {
  hotel: "Phòng sạch sẽ, vị trí gần biển, nhưng lễ tân khó chịu và bữa sáng quá ít món. Mong có thêm thang máy.",
  restaurant: "Bún bò rất ngon, giá hợp lý. Mỗi tội quán chật, phục vụ chậm.",
  phone: "Màn hình đẹp, chụp ảnh nét nhưng pin tụt nhanh quá.",
};
