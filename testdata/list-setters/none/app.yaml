kind: Kiln # a remark
