"""What a file's remarks are about, and which of its reviews report something grave."""

from khenche.topics.alerts import find_alerts
from khenche.topics.grouping import group_remarks
from khenche.topics.lists import parse_topic_list, read_topic_list, write_topic_list
from khenche.topics.records import EVIDENCE, Alert, Passage, Topic, TopicList, remark_frame

__all__ = [
    "EVIDENCE",
    "Alert",
    "Passage",
    "Topic",
    "TopicList",
    "find_alerts",
    "group_remarks",
    "parse_topic_list",
    "read_topic_list",
    "remark_frame",
    "write_topic_list",
]
