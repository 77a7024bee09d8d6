SECTIONS { .text.common : { } } INSERT BEFORE .text;
