// Refusals and notes by their codes, as [Vietnamese, English, the control that cures it].
// An empty pair is a note that the page already shows in another way.
export const MESSAGES = {
  // The page's own
  failed: ["Không phân tích được.", "This could not be analysed."],
  offline: ["Không kết nối được. Hãy kiểm tra xem khenche còn chạy không.", "The server does not answer. Check that khenche is still running."],
  busy: ["Máy chủ đang bận. Hãy thử lại sau ít phút.", "The server is busy. Try again in a few minutes."],
  tooLarge: ["Dữ liệu quá lớn. Hãy chia nhỏ rồi thử lại.", "That is too large. Split it, and try again."],
  keyNeeded: ["Máy chủ cần khoá truy cập mới. Hãy nhập khoá ở đầu trang.", "The server wants a new access key. Type it at the top of the page."],
  wrongKey: ["Khoá không đúng. Hãy nhập lại.", "That key is wrong. Type it again."],
  cancelled: ["Đã dừng.", "Cancelled."],
  unreadable: [
    "Trình duyệt không đọc được {file}: đó là thư mục, hoặc tệp vừa bị đổi hay di chuyển. Hãy chọn lại các tệp.",
    "The browser cannot read {file}: it is a folder, or it has just changed or moved. Choose the files again.",
  ],

  // Refusals
  too_slow: ["Tệp cần hơn {minutes} phút. Hãy chia nhỏ tệp.", "This takes over {minutes} minutes. Split it into smaller files."],
  job_failed: [
    "Tệp có thể bị hỏng, hoặc cần hơn {gigabytes} GB bộ nhớ. Hãy lưu các đánh giá thành CSV, hoặc chia nhỏ tệp.",
    "The file may be damaged, or need over {gigabytes} GB of memory. Save the reviews as CSV, or split the file.",
  ],
  wrong_encoding: [
    "{file} không dùng bảng mã {encoding} (dòng {line}). Hãy chọn bảng mã bên dưới, hoặc lưu tệp gốc thành .xlsx.",
    "{file} is not {encoding} text (line {line}). Choose its encoding below, or save the original as .xlsx.",
    "encoding",
  ],
  unknown_encoding: ["Không có bảng mã {encoding}. Hãy chọn bảng mã khác.", "There is no encoding {encoding}. Choose another.", "encoding"],
  garbled: [
    "Chữ trong {file} bị lỗi, ví dụ “{example}”, do sai bảng mã hoặc phông cũ (VNI, TCVN3). Hãy thử bảng mã khác, xuất lại thành .xlsx, hoặc chuyển sang Unicode bằng bộ công cụ của UniKey.",
    "The text of {file} is garbled, as in “{example}”, by a wrong encoding or an old font (VNI, TCVN3). Try another encoding, export it again as .xlsx, or convert it to Unicode with UniKey's toolkit.",
    "encoding",
  ],
  no_review_column: [
    "Không cột nào của {file} giống cột đánh giá. Hãy chọn cột ở bên dưới.",
    "No column of {file} looks like reviews. Choose it below.",
    "column",
  ],
  unclear_review_column: [
    "Chưa rõ cột nào của {file} chứa đánh giá: {choices}. Hãy chọn cột ở bên dưới, một hoặc nhiều.",
    "Several columns of {file} could be the reviews: {choices}. Choose one or more below.",
    "column",
  ],
  no_column: ["Không có cột “{column}”. Hãy chọn lại ở bên dưới.", "There is no column “{column}”. Choose again below."],
  no_sheet: ["{file} không có trang tính “{sheet}”. Hãy chọn lại ở bên dưới.", "{file} has no sheet “{sheet}”. Choose again below.", "sheet"],
  no_sheets: ["{file} không phải tệp Excel. Hãy bỏ chọn các trang tính.", "{file} is not an Excel workbook. Untick the sheets.", "sheet"],
  empty_header_row: ["Dòng {row} của {file} trống. Hãy sửa số dòng tiêu đề.", "Row {row} of {file} is empty. Correct the header row.", "header_row"],
  broken_row: [
    "Dòng {line} của {file} bị hỏng. Hãy sửa tệp, hoặc chọn bỏ qua các dòng hỏng.",
    "Line {line} of {file} is broken. Mend the file, or choose to skip the broken rows.",
    "skip_bad_rows",
  ],
  all_rows_broken: ["Mọi dòng của {file} đều hỏng. Hãy xuất lại tệp.", "Every row of {file} is broken. Export it again."],
  empty: ["{file} không có dòng đánh giá nào.", "{file} has no rows of reviews."],
  empty_folder: ["Thư mục {file} không có tệp đánh giá nào.", "The folder {file} has no file of reviews."],
  archive: ["{file} là tệp nén. Hãy giải nén rồi chọn các tệp bên trong.", "{file} is an archive. Unpack it, and choose the files in it."],
  no_table: ["{file} không phải bảng dữ liệu. Hãy lưu thành Excel hoặc CSV.", "{file} is not a table. Save it as Excel or CSV."],
  web_page: ["{file} là trang web hoặc XML. Hãy mở bằng Excel rồi lưu thành .xlsx.", "{file} is a web page or XML. Open it in Excel, and save it as .xlsx."],
  damaged_workbook: [
    "{file} bị hỏng, có mật khẩu, hoặc không phải tệp Excel. Hãy mở bằng Excel rồi lưu thành .xlsx không có mật khẩu.",
    "{file} is damaged, has a password, or is no workbook. Open it in Excel, and save it as .xlsx without a password.",
  ],
  damaged_parquet: ["{file} bị hỏng hoặc không phải Parquet. Hãy xuất lại tệp.", "{file} is damaged or is not Parquet. Export it again."],
  broken_json: ["{file} có lỗi JSON ở dòng {line}. Hãy sửa hoặc xuất lại tệp.", "{file} has a JSON mistake on line {line}. Mend it, or export it again."],
  no_records: ["{file} không chứa danh sách đánh giá.", "{file} holds no list of reviews."],
  several_lists: [
    "{file} có nhiều danh sách ({keys}). Hãy lưu danh sách đánh giá thành tệp riêng.",
    "{file} holds several lists ({keys}). Save the list of reviews as a file of its own.",
  ],
  json_too_large: ["{file} lớn hơn {limit} MB. Hãy chia nhỏ tệp.", "{file} is larger than {limit} MB. Split it."],
  workbook_too_large: ["{file} giải nén ra hơn {limit} GB. Hãy lưu các đánh giá thành CSV.", "{file} unpacks to over {limit} GB. Save the reviews as CSV."],
  sheet_too_large: [
    "Một trang tính của {file} kéo dài tới ô {cell}. Hãy chép các đánh giá sang một tệp Excel mới.",
    "A sheet of {file} reaches cell {cell}. Copy the reviews to a new workbook.",
  ],
  too_many_columns: ["{file} có hơn {limit} cột. Hãy để mỗi đánh giá trên một dòng.", "{file} has over {limit} columns. Give each review a row of its own."],
  line_too_long: [
    "Dòng {line} của {file} dài hơn {limit} ký tự. Hãy để mỗi đánh giá trên một dòng.",
    "Line {line} of {file} has over {limit} characters. Give each review a line of its own.",
  ],
  too_large_for_excel: [
    "Bảng có {rows} dòng và {columns} cột, quá sức chứa của Excel. Hãy chia nhỏ tệp.",
    "The table has {rows} rows and {columns} columns, more than Excel holds. Split it.",
  ],
  too_long_for_excel: [
    "Dòng {row}, cột “{column}” có {length} ký tự, mà một ô Excel chỉ chứa được {limit}. Hãy rút ngắn hoặc xoá ô đó.",
    "Row {row} has {length} characters in “{column}”, and an Excel cell holds {limit}. Shorten or remove it.",
  ],
  review_too_long: [
    "Đánh giá thứ {row} có {length} ký tự, vượt giới hạn {limit}. Hãy tách nó thành từng đánh giá.",
    "Review {row} has {length} characters, and the limit is {limit}. Split it into its reviews.",
  ],
  unreadable_column: [
    "Không đọc được cột “{column}”, vì có ô “{cell}”. Hãy chọn cột khác ở bên dưới.",
    "The column “{column}” cannot be read: it holds “{cell}”. Choose another below.",
  ],
  nested_group: ["Cột “{column}” chứa danh sách. Hãy so sánh theo cột khác.", "The column “{column}” holds lists. Compare by another.", "group_by"],
  topics_empty: ["Danh sách chủ đề không có chủ đề nào. Hãy sửa hoặc xoá trống.", "The list of topics names none. Correct or clear it.", "topics"],
  topics_too_many: ["Danh sách có hơn {limit} chủ đề. Hãy bớt đi.", "The list has over {limit} topics. Remove some.", "topics"],
  topics_line: [
    "Dòng {line} của danh sách chủ đề cần có dạng “Giao hàng: ship, vận chuyển”.",
    "Line {line} of the topics should look like “Giao hàng: ship, vận chuyển”.",
    "topics",
  ],

  // Notes
  date: ["Ngày tháng lấy từ cột “{column}”.", "Dates come from “{column}”."],
  stars: ["Số sao lấy từ cột “{column}”, theo thang {scale}.", "Stars come from “{column}”, out of {scale}."],
  date_unclear: ["Có nhiều cột ngày ({columns}). Hãy chọn “Cột ngày” để xem xu hướng.", "Several columns hold dates ({columns}). Choose the date column to get a trend."],
  stars_unclear: ["Có nhiều cột số sao ({columns}). Hãy chọn “Cột số sao”.", "Several columns hold stars ({columns}). Choose the stars column."],
  month_first: ["Cột “{column}” được đọc theo thứ tự tháng trước ngày.", "The dates in “{column}” were read month first."],
  assumed: ["Cột “{column}” được đọc theo thứ tự ngày trước tháng.", "The dates in “{column}” were read day first."],
  mixed: [
    "Cột “{column}” lẫn kiểu ngày/tháng và tháng/ngày, nên không dùng được. Hãy ghi thống nhất một kiểu.",
    "“{column}” has both day-first and month-first dates, so it cannot be used. Write them all one way.",
    "date",
  ],
  swapped: [
    "Có lẽ Excel đã đảo ngày và tháng ở một số ô của cột “{column}”, nên không dùng được. Hãy dùng tệp gốc lúc mới xuất.",
    "Excel has probably swapped some days and months in “{column}”, so it cannot be used. Use the file as it was exported.",
    "date",
  ],
  empty_column: ["Cột “{column}” trống nên không được dùng.", "“{column}” is empty, so it was not used."],
  unread: ["Có {count} ô của cột “{column}” không đọc được, ví dụ “{cell}”.", "Unreadable cells of “{column}” count as empty ({count}), such as “{cell}”."],
  no_polarity: [
    "Mô hình không cho cảm nhận chung, nên mỗi đánh giá theo phía có nhiều ý kiến hơn.",
    "The model gives no overall sentiment, so a review takes the side of most of its opinions.",
  ],
  review_columns: ["", ""],
  text_column: ["", ""],
  several_sources: [
    "Cột “{column}” cho biết mỗi dòng đến từ đâu. Chọn cột này ở mục “So sánh theo” để so sánh các nguồn.",
    "The column “{column}” names each row's source. Choose it under “Compare by” to compare them.",
  ],
  columns_left_out: [
    "Không coi là lời khách hàng: {columns}. Có thể chọn thêm ở mục “Cách đọc tệp”.",
    "Not read as the customer's words: {columns}. Tick any under “How to read the files”.",
  ],
  sheets_left_out: [
    "{file}: không đọc trang tính {others}, vì bị ẩn hoặc có cột khác. Có thể chọn thêm ở mục “Cách đọc tệp”.",
    "{file}: left out the sheets {others}, as hidden or with other columns. Tick any under “How to read the files”.",
  ],
  files_left_out: ["{file}: không đọc {others}.", "{file}: left out {others}."],
  results_left_out: ["{file} là tệp kết quả, nên không đọc.", "{file} holds results, and is left out."],
  no_rows: ["{file} không có dòng nào.", "{file} has no rows."],
  no_header: ["{file} không có dòng tiêu đề.", "{file} has no header row."],
  header_guessed: [
    "{file}: dòng đầu được coi là tiêu đề. Nếu đó là một đánh giá, hãy đặt dòng tiêu đề là 0.",
    "{file}: the first row is taken for the header. If it is a review, set the header row to 0.",
  ],
  title_rows: ["{file}: tiêu đề ở dòng {row}; các dòng phía trên được bỏ qua.", "{file}: the header is row {row}, and the rows above it are left out."],
  two_header_rows: ["{file}: dòng {first} và {last} cùng là tiêu đề.", "{file}: rows {first} and {last} together are the header."],
  foot_rows: ["{file}: bỏ qua dòng {rows} (tổng cộng hoặc chữ ký).", "{file}: left out rows {rows} (totals or signatures)."],
  short_rows: ["{file}: dòng {lines} thiếu các ô cuối, được coi là trống.", "{file}: lines {lines} lack their last cells, which count as empty."],
  skipped_row: ["{file}: đã bỏ qua dòng hỏng {line}.", "{file}: skipped the broken line {line}."],
  joined_lines: ["{file}: bản ghi ở dòng {line} bị ngắt dòng, đã được nối lại.", "{file}: the record on line {line} goes on in the next, and is read whole."],
  nested_reviews: ["{file}: mỗi đánh giá lồng bên trong được tính là một dòng.", "{file}: each nested review is a row."],
  vlsp: ["{file} có định dạng {format}. Các nhãn có sẵn không được dùng.", "{file} is in the {format} format. Its labels are left out."],
  garbled_rows: [
    "{file}: {count} đánh giá bị lỗi chữ nên để trống, ví dụ “{example}”.",
    "{file}: garbled reviews are left blank ({count}), such as “{example}”.",
  ],
};
