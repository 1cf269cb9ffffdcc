<?xml version="1.0" encoding="UTF-8"?>
<Package><version>67.0</version></Package>
